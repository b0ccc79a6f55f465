#include "cpu/rsb/encode.h"

#include <math.h>
#include <stdlib.h>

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
    draft->matrix_cols = tile->matrix.cols.end;
    draft->tally = (struct tally){0};
    draft->base = tile->base;
    draft->index_count = draft->source_count = draft->stray_count = 0;
    if (format.r * format.c == 1 || form_of(format) & LISTS_ROWS)
        return;
    int width = form_of(format) & SKEWED ? STRIP : format.c;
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
    return draft->format.encoding->encode(draft, tile);
}

bool encode(struct draft *draft, const struct tile *tile, struct format format)
{
    draft->counting = false;
    return fill_draft(draft, tile, format);
}

bool encode_tally(struct tally *sum, struct draft *draft, const struct tile *sample,
                  struct format format, int64_t leaf_entries)
{
    struct tally tally;
    if (format.encoding->estimate)
        tally = format.encoding->estimate(sample, leaf_entries);
    else {
        draft->counting = true;
        if (!fill_draft(draft, sample, format))
            return false;
        bool fits = draft->format.encoding == format.encoding;
        tally = fits ? draft->tally : (struct tally){.strays = (double)sample->entries};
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
    int64_t runs = round_up(
        divide_up(min64(WINDOW_ENTRIES, tile->entries / 64 + 1) * tile->count, tile->entries),
        2 * (int64_t)STRIP);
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
    free(draft->merged);
    free(draft->slots);
}
