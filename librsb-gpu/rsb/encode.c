#include "rsb/encode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const encoding_names[ENCODING_COUNT] = {"blocks", "diagonals", "ell",
                                                    "slices", "coo",       "csr"};

static bool encode_coo(struct draft *draft, const struct tile *tile)
{
    if (!draft_reserve(draft, 2 * tile->entries, tile->entries))
        return false;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++)
        for (int64_t k = run->begin; k < run->begin + run->length; k++) {
            draft->indices[draft->index_count++] = (uint16_t)(run->row - draft->box.rows.begin);
            draft->indices[draft->index_count++] =
                (uint16_t)(tile->columns[k] - draft->box.cols.begin);
            draft->sources[draft->source_count++] = (uint32_t)(k - draft->base);
        }
    draft->tally.strips = draft->tally.steps = (double)tile->entries;
    return true;
}

static void append_wide(struct draft *draft, int32_t index)
{
    memcpy(draft->indices + draft->index_count, &index, sizeof index);
    draft->index_count += 2;
}

static bool encode_csr(struct draft *draft, const struct tile *tile)
{
    if (!draft_reserve(draft, 4 * tile->count + 2 * tile->entries, tile->entries))
        return false;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++) {
        append_wide(draft, run->row - draft->box.rows.begin);
        append_wide(draft, run->length);
        for (int64_t k = run->begin; k < run->begin + run->length; k++) {
            append_wide(draft, tile->columns[k] - draft->box.cols.begin);
            draft->sources[draft->source_count++] = (uint32_t)(k - draft->base);
        }
        draft->tally.uneven += run > tile->runs && run->length != run[-1].length;
    }
    draft->tally.strips = (double)tile->count;
    draft->tally.steps = (double)tile->entries;
    return true;
}

/* Makes room for steps that span `size` and hold an entry at either end. */
static struct range widen(struct range range, int size, struct range frame, struct range matrix)
{
    struct range bounds = range_size(frame) >= size ? frame : matrix;
    return (struct range){(int32_t)max64(bounds.begin, (int64_t)range.begin - (size - 1)),
                          (int32_t)min64(bounds.end, (int64_t)range.end + (size - 1))};
}

static void begin_draft(struct draft *draft, const struct tile *tile, struct format format)
{
    draft->format = format;
    draft->box = tile->box;
    draft->tally = (struct tally){0};
    draft->base = tile->base;
    draft->index_count = draft->source_count = draft->stray_count = 0;
    if (format.r * format.c == 1 || lists_rows(format.encoding))
        return;
    int width = format.encoding == ENCODING_DIAGONALS ? STRIP : format.c;
    struct box box = {widen(tile->box.rows, format.r, tile->frame.rows, tile->matrix.rows),
                      widen(tile->box.cols, width, tile->frame.cols, tile->matrix.cols)};
    if (range_size(box.rows) >= format.r && range_size(box.cols) >= width)
        draft->box = box;
    else
        draft->format = FORMAT_COO;
}

static bool fill_draft(struct draft *draft, const struct tile *tile, struct format format)
{
    begin_draft(draft, tile, format);
    switch (draft->format.encoding) {
    case ENCODING_COO:
        return encode_coo(draft, tile);
    case ENCODING_CSR:
        return encode_csr(draft, tile);
    case ENCODING_ELL:
        return encode_ell(draft, tile);
    case ENCODING_SLICES:
        return encode_slices(draft, tile);
    default:
        return encode_blocks(draft, tile);
    }
}

bool encode(struct draft *draft, const struct tile *tile, struct format format)
{
    draft->counting = false;
    return fill_draft(draft, tile, format);
}

bool encode_tally(struct tally *sum, struct draft *draft, const struct tile *sample,
                  struct format format, int64_t leaf_entries)
{
    double entries = (double)sample->entries;
    struct tally tally = {.strips = entries, .steps = entries};
    if (format.encoding == ENCODING_SLICES)
        tally = estimate_slices(sample, leaf_entries);
    else if (format.encoding != ENCODING_COO) {
        draft->counting = true;
        if (!fill_draft(draft, sample, format))
            return false;
        bool fits = draft->format.encoding == format.encoding;
        tally = fits ? draft->tally : (struct tally){.strays = entries};
    }
    tally_add(sum, tally, 1);
    return true;
}

enum { WINDOWS = 3, WINDOW_ENTRIES = 512 };

/* The first run from `run` on, and near it, that begins a group of like rows. */
static int64_t next_group(const struct tile *tile, int64_t run)
{
    int64_t end = min64(tile->count, run + MAX_BLOCK);
    while (run > 0 && run < end &&
           runs_resemble(tile->columns, tile->runs[run - 1], tile->runs[run]))
        run++;
    return run;
}

/* Windows of whole groups, and of two strips at least, in the middle of equal parts of the tile. */
static int take_windows(struct tile windows[WINDOWS], const struct tile *tile)
{
    int64_t runs =
        round_up(divide_up(WINDOW_ENTRIES * tile->count, tile->entries), 2 * (int64_t)STRIP);
    windows[0] = *tile;
    if (tile->count < WINDOWS * (runs + 4 * (int64_t)MAX_BLOCK))
        return 1;
    for (int w = 0; w < WINDOWS; w++) {
        int64_t first = next_group(tile, (2 * w + 1) * tile->count / WINDOWS / 2 - runs / 2);
        windows[w] = *tile;
        tile_set_runs(&windows[w], tile->runs + first, next_group(tile, first + runs) - first);
    }
    return WINDOWS;
}

bool encode_choose(const struct offer **choice, struct draft *draft, const struct tile *tile,
                   const struct menu *menu)
{
    *choice = menu->offers;
    if (menu->count == 1)
        return true;
    struct tile windows[WINDOWS];
    int count = take_windows(windows, tile);
    double best = INFINITY;
    for (const struct offer *offer = menu->offers; offer < menu->offers + menu->count; offer++) {
        struct tally tally = {0};
        for (int w = 0; w < count; w++)
            if (!encode_tally(&tally, draft, &windows[w], offer->format, tile->entries))
                return false;
        if (offer_seconds(offer, tally) < best) {
            best = offer_seconds(offer, tally);
            *choice = offer;
        }
    }
    return true;
}

void draft_destroy(struct draft *draft)
{
    free(draft->indices);
    free(draft->sources);
    free(draft->strays);
    free(draft->pieces);
}
