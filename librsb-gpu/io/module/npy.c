/* The magic string, a version, the length of a header such as
 *     {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
 * and the data. */
#include "io/module/npy.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEP = 1 << 20 };

static zip_int64_t place_of(zip_t *archive, const char *name)
{
    char member[32];
    snprintf(member, sizeof member, "%s.npy", name);
    return zip_name_locate(archive, member, 0);
}

bool npy_is_there(zip_t *archive, const char *name)
{
    return place_of(archive, name) >= 0;
}

static rsbg_status damaged(const char *name, const char *how, rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_FORMAT, "the array '%s' is damaged or truncated: %s", name, how);
}

/* To its end, where libzip compares the checksum, and never by its declared size. */
static rsbg_status inflate_member(struct npy *array, int64_t *bytes, zip_file_t *file,
                                  const char *name, rsbg_error *error)
{
    for (int64_t room = 0, got = 1; got; *bytes += got) {
        if (!reserve(&array->memory, &room, *bytes + STEP, 1))
            return OUT_OF_MEMORY(error, "decompressing");
        if ((got = zip_fread(file, array->memory + *bytes, STEP)) < 0)
            return damaged(name, zip_file_strerror(file), error);
    }
    return RSBG_OK;
}

static const char *after(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) : "";
}

static bool read_shape(struct npy *array, const char *at)
{
    for (char *end; *at != ')'; at = end + strspn(end, "L, ")) {
        const int64_t length = strtoll(at, &end, 10);
        if (end == at || length < 0 || array->axes == MOST_AXES ||
            __builtin_mul_overflow(array->numbers.count, length, &array->numbers.count))
            return false;
        array->shape[array->axes++] = length;
    }
    return true;
}

static bool read_type(struct raw_array *numbers, const char *type)
{
    if (strlen(type) < 3)
        return false;
    const long size = strtol(type + 2, NULL, 10);
    const char kind = type[1];
    if (size < 1 || size > 16 || !strchr("biufcSU", kind))
        return false;
    numbers->big_endian = type[0] == '>';
    numbers->kind = (char)(kind == 'c' ? 'f' : strchr("bSU", kind) ? 'u' : kind);
    numbers->count = strchr("SU", kind) ? size : 1;
    numbers->stride = kind == 'S' ? 1 : kind == 'U' ? 4 : (int)size;
    numbers->size = numbers->stride >> (kind == 'c');
    numbers->imaginary = kind == 'c' ? numbers->data + numbers->size : NULL;
    return numbers->size == 8 || numbers->size == 4 || (numbers->kind != 'f' && size < 4);
}

static rsbg_status make_row_major(struct npy *array, rsbg_error *error)
{
    struct raw_array *numbers = &array->numbers;
    const int64_t *shape = array->shape, depth = array->axes == 3 ? shape[2] : 1;
    char *memory = allocate(numbers->count, (size_t)numbers->stride);
    if (!memory)
        return OUT_OF_MEMORY(error, "the file's entries");
    for (int64_t k = 0; k < numbers->count; k++) {
        const int64_t from =
            k / depth / shape[1] + shape[0] * (k / depth % shape[1] + shape[1] * (k % depth));
        memcpy(memory + k * numbers->stride, numbers->data + from * numbers->stride,
               (size_t)numbers->stride);
    }
    numbers->imaginary = numbers->imaginary ? memory + numbers->size : NULL;
    free(array->memory);
    numbers->data = array->memory = memory;
    return RSBG_OK;
}

static rsbg_status read_header(struct npy *array, int64_t bytes, const char *name,
                               rsbg_error *error)
{
    char *memory = array->memory;
    if (bytes < 12 || memcmp(memory, "\223NUMPY", 6) != 0)
        return damaged(name, "it has no header", error);
    const struct raw_array length = {memory + 8, .kind = 'u', .size = memory[6] == 1 ? 2 : 4};
    const char *header = length.data + length.size;
    const int64_t start = header - memory + raw_integer(&length, 0);
    if (start > bytes)
        return damaged(name, "it ends in its header", error);
    memory[start - 1] = '\0';
    array->numbers.data = memory + start;
    if (!read_type(&array->numbers, after(header, "'descr': '")))
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "the array '%s' holds neither integers nor numbers of single or double "
                    "precision",
                    name);
    if (!read_shape(array, after(header, "'shape': (")) ||
        array->numbers.count > (bytes - start) / array->numbers.stride)
        return damaged(name, "it holds less than its header declares", error);
    return array->axes > 1 && *after(header, "'fortran_order': ") == 'T'
               ? make_row_major(array, error)
               : RSBG_OK;
}

rsbg_status npy_read(struct npy *array, zip_t *archive, const char *name, rsbg_error *error)
{
    int64_t bytes = 0;
    zip_file_t *file = zip_fopen_index(archive, (zip_uint64_t)place_of(archive, name), 0);
    if (!file)
        return damaged(name, npy_is_there(archive, name) ? zip_strerror(archive) : "it is missing",
                       error);
    const rsbg_status status = inflate_member(array, &bytes, file, name, error);
    zip_fclose(file);
    TRY(status);
    return read_header(array, bytes, name, error);
}
