#include "backend/cpu.h"

#include "backend/device.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/record.h"

#include <stdio.h>
#include <stdlib.h>

struct cpu_engine {
    struct engine engine;
    struct rsb rsb;
};

static rsbg_status multiply(struct engine *engine, const struct product *product, rsbg_error *error)
{
    if (product->on_device)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a plan for the CPU takes no device pointers");
    rsb_multiply(&((struct cpu_engine *)engine)->rsb, product);
    return RSBG_OK;
}

static rsbg_status time_products(struct engine *engine, const struct product *product,
                                 int64_t calls, __attribute__((unused)) bool upload,
                                 __attribute__((unused)) bool download, double *seconds,
                                 rsbg_error *error)
{
    double start = clock_seconds();
    for (int64_t call = 0; call < calls; call++)
        TRY(multiply(engine, product, error));
    *seconds = clock_seconds() - start;
    return RSBG_OK;
}

/* A triangle's fill is that of the entries below the diagonal. */
static void take_stock(struct cpu_engine *cpu)
{
    const struct rsb *rsb = &cpu->rsb;
    int64_t entries = 0, slots = 0, bytes = rsb->layout.packed ? 4 * (int64_t)rsb->cols : 0;
    for (int64_t p = 0; p < rsb->panel_count; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++) {
            const struct stored_leaf *stored = &rsb->leaves[p].items[k];
            bytes += (int64_t)sizeof *stored;
            if (stored->mirrored == rsb->layout.triangle) {
                entries += stored->entries;
                slots += stored->slots;
            }
        }
    for (const struct band *band = rsb->bands; band < rsb->bands + rsb->layout.threads; band++)
        bytes += band->arena.used + band->dealt_arena.used + band->source_arena.used;
    cpu->engine.bytes = bytes;
    cpu->engine.fill = entries ? (double)slots / (double)entries : 1;
}

/* A plan that did not expect updates is laid out once more, the same way but with its sources. */
static rsbg_status update(struct engine *engine, const rsbg_matrix *matrix, rsbg_error *error)
{
    struct cpu_engine *cpu = (struct cpu_engine *)engine;
    struct layout layout = cpu->rsb.layout;
    if (layout.updatable && matrix->symmetry == cpu->rsb.symmetry) {
        rsb_update(&cpu->rsb, matrix);
        return RSBG_OK;
    }
    layout.updatable = true;
    layout.triangle &= matrix->symmetry != SYMMETRY_GENERAL;
    struct view view;
    struct rsb rebuilt;
    TRY(view_create(&view, &matrix->pattern, layout.transposed, layout.packed, layout.team, error));
    rsbg_status status = rsb_build(&rebuilt, matrix, &view, &layout, error);
    view_destroy(&view);
    TRY(status);
    rsb_destroy(&cpu->rsb);
    cpu->rsb = rebuilt;
    take_stock(cpu);
    return RSBG_OK;
}

static void describe_leaf(rsbg_record *map, const struct stored_leaf *stored, int thread)
{
    const struct leaf *leaf = &stored->leaf;
    struct format format = {leaf->encoding, leaf->r, leaf->c, stored->grouped};
    record_add_integer(map, "row", leaf->rows.begin);
    record_add_integer(map, "rows", range_size(leaf->rows));
    record_add_integer(map, "col", leaf->cols.begin);
    record_add_integer(map, "cols", range_size(leaf->cols));
    record_add_integer(map, "entries", stored->entries);
    record_add_text(map, "encoding", format_name(format));
    record_add_integer(map, "r", leaf->r);
    record_add_integer(map, "c", leaf->c);
    record_add_integer(map, "thread", thread);
}

static void describe(const struct engine *engine, rsbg_record *map)
{
    const struct rsb *rsb = &((const struct cpu_engine *)engine)->rsb;
    record_add_text(map, "isa", isa_names[rsb->layout.isa]);
    record_add_boolean(map, "transposed", rsb->layout.transposed);
    record_add_boolean(map, "packed", rsb->layout.packed);
    record_add_integer(map, "workspace_bytes", rsb->workspace_bytes);
    record_add_boolean(map, "restacks", rsb->restacked_vectors != NULL);
    rsbg_record *list = record_add_list(map, "leaves");
    for (int64_t p = 0; p < rsb->panel_count; p++)
        for (int64_t k = 0; k < rsb->leaves[p].count; k++)
            describe_leaf(record_add_map(list, NULL), &rsb->leaves[p].items[k],
                          rsb->panels[p].thread);
}

static void destroy(struct engine *engine)
{
    rsb_destroy(&((struct cpu_engine *)engine)->rsb);
    free(engine);
}

rsbg_status cpu_engine_create(struct engine **out, const rsbg_matrix *matrix, struct view *view,
                              const struct layout *layout, rsbg_error *error)
{
    static const struct engine_methods methods = {.multiply = multiply,
                                                  .time = time_products,
                                                  .update = update,
                                                  .describe = describe,
                                                  .destroy = destroy};
    *out = NULL;
    struct cpu_engine *cpu = allocate_zeroed(1, sizeof *cpu);
    if (!cpu)
        return OUT_OF_MEMORY(error, "a plan");
    rsbg_status status = rsb_build(&cpu->rsb, matrix, view, layout, error);
    if (status != RSBG_OK) {
        free(cpu);
        return status;
    }
    cpu->engine.methods = &methods;
    take_stock(cpu);
    *out = &cpu->engine;
    return RSBG_OK;
}

rsbg_status device_open_cpu(struct device *device, const struct machine *host,
                            const rsbg_options *options, rsbg_error *error)
{
    *device = (struct device){.name = "cpu", .threads = machine_threads(options)};
    TRY(machine_isa(&device->isa, options, error));
    if (host)
        device->machine = *host;
    else
        TRY(machine_detect(&device->machine, error));
    device->memory = device->machine.memory;
    struct identity *identity = &device->identity;
    *identity = (struct identity){.kind = "cpu",
                                  .fingerprint = machine_fingerprint(&device->machine),
                                  .threads = device->threads,
                                  .kernel_version = KERNEL_VERSION};
    snprintf(identity->model, sizeof identity->model, "%s", device->machine.model);
    snprintf(identity->software, sizeof identity->software, "%s", isa_names[device->isa]);
    return RSBG_OK;
}
