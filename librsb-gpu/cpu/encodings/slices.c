/* slices: rows are cut into pieces of bounded length, and pieces sorted by length, so that the
 * lanes of a slice end together and one slice is as long as the next. Sorting stays within windows
 * of neighbouring rows, which share their part of x. */
#include "cpu/encodings/lanes.h"

enum { LONGEST_PIECE = 64, WINDOW_ENTRIES = 8192 };

/* Longest first, by counting, and then empty ones to fill the last slice; returns how many there
 * are, or -1. */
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
    if (!reserve(&draft->pieces, &draft->piece_capacity, count + STRIP, sizeof(struct run)))
        return -1;
    for (const struct run *run = first; run < end; run++)
        for (int64_t done = 0; done < run->length; done += LONGEST_PIECE) {
            int32_t length = (int32_t)min64(run->length - done, LONGEST_PIECE);
            draft->pieces[place[length]++] = (struct run){run->begin + done, run->row, length};
        }
    for (int64_t k = count; k < count + STRIP; k++)
        draft->pieces[k] =
            (struct run){draft->pieces[count - 1].begin, draft->pieces[count - 1].row, 0};
    return count;
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    const int64_t window = divide_up(tile->entries, divide_up(tile->entries, WINDOW_ENTRIES));
    for (const struct run *first = tile->runs, *end = first; end < tile->runs + tile->count;
         first = end) {
        for (int64_t entries = 0; end < tile->runs + tile->count && entries < window; end++)
            entries += end->length;
        int64_t count = sort_pieces(draft, first, end);
        if (count < 0)
            return false;
        for (const struct run *lanes = draft->pieces; lanes < draft->pieces + count;
             lanes += STRIP) {
            if (!add_rows(draft, lanes, STRIP) ||
                !add_steps(draft, tile->columns, lanes, lanes->length))
                return false;
            draft_count_strip(draft, lanes->length,
                              lanes > draft->pieces ? lanes[-STRIP].length : 0);
        }
    }
    return true;
}

/* Sorting a small sample would pad it far more than the leaf. In a sorted window, each fall in
 * length pads half a slice by as much, and the last slice is half empty. */
static struct tally estimate(const struct tile *sample, int64_t leaf_entries)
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

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double lanes = vector_work(core, STRIP);
    return (struct cycles){6 + lanes, 10 + lanes, .strip = 3 + 1.2 * STRIP};
}

const struct cpu_encoding slices_encoding = {
    .encoding = {"slices", "slices", .height = STRIP, .triangles = TRIANGLES_EITHER},
    .kernels = slices_kernels,
    .curves = "slices",
    .encode = encode,
    .strip_bytes = 2 * STRIP + 2,
    .step_bytes = 2 * STRIP,
    .estimate = estimate,
    .to_leaves = ALWAYS_OFFERED,
    .cycles = cycles};
