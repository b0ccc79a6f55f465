/* Slices. Rows are cut into pieces of bounded length, and pieces sorted by length, so that the
 * lanes of a slice end together and one slice is as long as the next. Sorting stays within windows
 * of neighbouring rows, which share their part of x. */
#include "rsb/encode.h"

enum { LONGEST_PIECE = 64, WINDOW_ENTRIES = 8192 };

/* Longest first, by counting; returns how many there are, or -1. */
static int64_t sort_pieces(struct draft *draft, const struct run *first, const struct run *end)
{
    int64_t place[LONGEST_PIECE + 1] = {0}, count = 0;
    for (const struct run *run = first; run < end; run++) {
        place[LONGEST_PIECE] += (run->length - 1) / LONGEST_PIECE;
        place[(run->length - 1) % LONGEST_PIECE + 1]++;
    }
    for (int length = LONGEST_PIECE; length > 0; length--) {
        count += place[length];
        place[length] = count - place[length];
    }
    if (!reserve(&draft->pieces, &draft->piece_capacity, count, sizeof(struct run)))
        return -1;
    for (const struct run *run = first; run < end; run++)
        for (int64_t done = 0; done < run->length; done += LONGEST_PIECE) {
            int32_t length = (int32_t)min64(run->length - done, LONGEST_PIECE);
            draft->pieces[place[length]++] = (struct run){run->begin + done, run->row, length};
        }
    return count;
}

/* Padding repeats the last column of its own row, so it brings no other part of x into the sum. */
static bool add_slice(struct draft *draft, const int32_t *columns, const struct run *pieces,
                      int64_t count)
{
    const int64_t steps = pieces[0].length;
    if (!draft_reserve(draft, STRIP + 1 + steps * STRIP, steps * STRIP))
        return false;
    uint16_t *rows = draft->indices + draft->index_count, *cols = rows + STRIP + 1;
    uint32_t *sources = draft->sources + draft->source_count;
    const int32_t corner = draft->box.cols.begin;
    for (int64_t lane = 0; lane < STRIP; lane++) {
        const struct run piece = pieces[min64(lane, count - 1)];
        const int32_t *own = columns + piece.begin;
        const uint32_t source = (uint32_t)(piece.begin - draft->base);
        int64_t step = 0;
        rows[lane] = (uint16_t)(piece.row - draft->box.rows.begin);
        for (; lane < count && step < piece.length; step++) {
            cols[step * STRIP + lane] = (uint16_t)(own[step] - corner);
            sources[step * STRIP + lane] = source + (uint32_t)step;
        }
        for (; step < steps; step++) {
            cols[step * STRIP + lane] = (uint16_t)(own[piece.length - 1] - corner);
            sources[step * STRIP + lane] = PADDING;
        }
    }
    rows[STRIP] = (uint16_t)steps;
    draft->index_count += STRIP + 1 + steps * STRIP;
    draft->source_count += steps * STRIP;
    draft->tally.strips++;
    draft->tally.steps += (double)steps;
    return true;
}

bool encode_slices(struct draft *draft, const struct tile *tile)
{
    const int64_t window = divide_up(tile->entries, divide_up(tile->entries, WINDOW_ENTRIES));
    for (const struct run *first = tile->runs, *end = first; end < tile->runs + tile->count;
         first = end) {
        for (int64_t entries = 0; end < tile->runs + tile->count && entries < window; end++)
            entries += end->length;
        int64_t count = sort_pieces(draft, first, end);
        if (count < 0)
            return false;
        for (int64_t k = 0; k < count; k += STRIP) {
            draft->tally.uneven +=
                k > 0 && draft->pieces[k].length != draft->pieces[k - STRIP].length;
            if (!add_slice(draft, tile->columns, draft->pieces + k, count - k))
                return false;
        }
    }
    return true;
}

/* Sorting a small sample would pad it far more than the leaf. In a sorted window, each fall in
 * length pads half a slice by as much, and the last slice is half empty. */
struct tally estimate_slices(const struct tile *sample, int64_t leaf_entries)
{
    int64_t pieces = 0, longest = 0, shortest = LONGEST_PIECE;
    for (const struct run *run = sample->runs; run < sample->runs + sample->count; run++) {
        pieces += divide_up(run->length, LONGEST_PIECE);
        longest = max64(longest, min64(run->length, LONGEST_PIECE));
        shortest = min64(shortest, (run->length - 1) % LONGEST_PIECE + 1);
    }
    int64_t window = divide_up(leaf_entries, divide_up(leaf_entries, WINDOW_ENTRIES));
    double windows = (double)sample->entries / (double)window, half = (STRIP - 1) / 2.0;
    double strips = ((double)pieces + windows * half) / STRIP;
    double falls = windows * (double)min64(longest - shortest, pieces / STRIP);
    return (struct tally){.strips = strips,
                          .steps =
                              ((double)sample->entries + windows * half * (double)longest) / STRIP,
                          .uneven = falls};
}
