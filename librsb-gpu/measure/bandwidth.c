#include "measure/bandwidth.h"

#include "base/error.h"

#include <math.h>

rsbg_status measure_bandwidth(struct bandwidth *point, const struct device *device, int64_t bytes,
                              struct protocol protocol, rsbg_error *error)
{
    struct reader reader;
    TRY(device->methods->syllabus->open_reader(&reader, device, bytes, error));
    struct timing all = {0};
    rsbg_status status = measure_work(&all, reader.by_all, reader.context, protocol, error);
    struct timing one = all;
    if (status == RSBG_OK && reader.by_one)
        status = measure_work(&one, reader.by_one, reader.context, protocol, error);
    const double read = (double)reader.bytes;
    *point = (struct bandwidth){read, read / one.fastest, read / all.fastest};
    reader_close(&reader);
    return status;
}

struct bandwidth bandwidth_to_rely_on(struct bandwidth point, const struct device *device)
{
    const struct machine *machine = &device->machine;
    if (!device->gpu && point.bytes > 0.75 * (double)(machine->llc + device->threads * machine->l2))
        point.all_threads = fmin(point.all_threads, device->threads * point.one_thread);
    return point;
}
