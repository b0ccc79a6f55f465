/* The second half of encoding: how each slice names its columns, and where everything lies. A group
 * of lanes writes a slice as it will later read it; launch.h has the layout. */
#ifndef RSBG_GPU_MODULE_WRITE_CUH
#define RSBG_GPU_MODULE_WRITE_CUH

#include "gpu/module/cut.cuh"

/* One lane's part of a slice. All 32 lanes call every method together. */
class Writer
{
  public:
    DEVICE Writer(const setup &given, int64_t number) : s(given)
    {
        const int64_t position = s.positions[number], cut = s.cuts[position];
        own_piece = {low_of(cut), uint32_t(number) - high_of(cut),
                     high_of(s.cuts[position + 1]) - high_of(cut)};
        head.partial = own_piece.count > 1;
        find_rows(position);
        choose_indexing();
    }

    DEVICE int64_t values() const
    {
        return int64_t(blocks) * head.height * s.blocking.c;
    }

    DEVICE int64_t words() const
    {
        return words_before_indices() + (head.indexing == INDEXING_WIDE    ? blocks
                                         : head.indexing == INDEXING_PAGED ? (blocks + 1) / 2
                                                                           : 0);
    }

    DEVICE void write(int64_t number)
    {
        head.values = high_of(s.places[number]);
        head.words = low_of(s.places[number]);
        uint32_t *out = s.words + int64_t(head.words) * SLICE_ALIGNMENT;
        const int64_t at = int64_t(head.values) * SLICE_ALIGNMENT;
        write_head(s.slices + number, out);
        if (head.indexing == INDEXING_DIAGONAL)
            write_diagonals(at);
        else
            write_blocks(at, out + words_before_indices());
        if (values() + lane_number() < round_up(values(), SLICE_ALIGNMENT))
            put_value(s, at + values() + lane_number(), -1);
    }

  private:
    const setup &s;
    slice_head head = {};
    piece own_piece;
    block_row rows = {};
    int64_t row_begin = 0;  /* the first block of its block row */
    int64_t begin = 0;      /* its own first; the others follow 2^split apart */
    int length = 0, blocks; /* its own; those of all lanes */
    int32_t page = 0;       /* the one that has this lane's number */

    DEVICE int32_t column(int step) const
    {
        return s.blocks.columns[begin + (int64_t(step) << head.split)];
    }

    DEVICE int words_before_indices() const
    {
        return head.pages + (head.listed ? (head.block_rows + 1) / 2 : 0) +
               (head.partial ? PIECE_WORDS : 0);
    }

    /* Pieces share whole steps, as evenly as they can. */
    DEVICE void take_blocks(int64_t number)
    {
        rows = block_row_at(s, number);
        begin = row_begin = s.blocks.row_start[number];
        int64_t end = s.blocks.row_start[number + 1];
        if (head.partial) {
            const int64_t steps = divide_up(end - begin, SLICE_LANES);
            end = min64(end, begin + SLICE_LANES *
                                         share_start(steps, own_piece.number + 1, own_piece.count));
            begin += SLICE_LANES * share_start(steps, own_piece.number, own_piece.count);
        }
        begin += lane_number() & ((1 << head.split) - 1);
        length = int(max64(end - begin + (1 << head.split) - 1, 0) >> head.split);
    }

    DEVICE void find_rows(int64_t position)
    {
        const Window window(s, position);
        const int32_t first = s.sorted[position];
        head.split = unsigned(split_of_key(first)) & 7;
        const int nth = lane_number() >> head.split;
        const int32_t key = position + nth < window.end ? s.sorted[position + nth] : INT32_MAX;
        const bool has_row = key >> KIND_SHIFT == first >> KIND_SHIFT;
        if (has_row)
            take_blocks(window.block_row(key));
        head.block_rows = uint8_t(__popc(lanes_where(has_row)) >> head.split);
        head.listed =
            lanes_where(has_row && window.block_row(key) != window.block_row(first) + nth) != 0;
        head.height = unsigned(block_row_at(s, window.block_row(first)).height) & 15;
        head.row =
            head.listed ? least_of_lanes(has_row ? rows.row : INT32_MAX) : from_lane(rows.row, 0);
        blocks = int(sum_of_lanes(Wide(length)));
    }

    /* Merges the lanes' (column - skew) & mask, and counts them; 0 if they are too many. */
    DEVICE int find_pages(int32_t skew, int32_t mask)
    {
        const auto key_at = [&](int step) {
            return step < length ? (column(step) - skew) & mask : INT32_MAX;
        };
        int32_t key = key_at(0);
        for (int count = 0, step = 0; count <= MAX_PAGES; count++) {
            const int32_t least = least_of_lanes(key);
            if (least == INT32_MAX)
                return count;
            page = lane_number() == count ? least : page;
            while (key == least)
                key = key_at(++step);
        }
        return 0;
    }

    DEVICE void choose_indexing()
    {
        if (s.slicing.diagonals && !head.listed && head.block_rows == SLICE_LANES) {
            const int count = find_pages(lane_number(), -1);
            const int32_t first = from_lane(page, 0), last = from_lane(page, count ? count - 1 : 0);
            if (count && diagonals_pay(count, first, last, blocks, s.source.pattern.cols,
                                       s.slicing.value_size)) {
                head.indexing = INDEXING_DIAGONAL;
                head.pages = uint8_t(count);
                blocks = count * SLICE_LANES;
                return;
            }
        }
        head.pages = uint8_t(s.hot.aliases ? 0 : find_pages(0, -PAGE_COLUMNS));
        head.indexing = head.pages ? INDEXING_PAGED : INDEXING_WIDE;
    }

    /* The words are zero beforehand. */
    DEVICE void write_head(slice *to, uint32_t *out) const
    {
        const int lane = lane_number(), nth = lane >> head.split;
        to->lengths[lane] = uint8_t(head.indexing == INDEXING_DIAGONAL ? head.pages : length);
        if (lane < head.pages)
            out[lane] = uint32_t(page);
        if (head.listed && nth < head.block_rows && nth << head.split == lane)
            reinterpret_cast<uint16_t *>(out + head.pages)[nth] = uint16_t(rows.row - head.row);
        if (lane == 0)
            to->head = head;
        if (lane == 0 && head.partial)
            *reinterpret_cast<piece *>(out + words_before_indices() - PIECE_WORDS) = own_piece;
    }

    DEVICE void write_diagonals(int64_t at) const
    {
        for (int step = 0, taken = 0; step < head.pages; step++) {
            const int32_t wanted = from_lane(page, step) + lane_number();
            const bool present = taken < length && column(taken) == wanted;
            put_value(s, at + step * SLICE_LANES + lane_number(), present ? begin + taken : -1);
            taken += present;
        }
    }

    /* The last page that begins at this column or before. */
    DEVICE int page_of(int32_t first) const
    {
        int found = 0;
        for (int bit = MAX_PAGES / 2; bit > 0; bit /= 2)
            if (bit < head.pages &&
                (from_lane(page, found + bit) <= first) & (found + bit < head.pages))
                found += bit;
        return found;
    }

    /* Where all blocks before it are full, no search is needed for a block's entries. */
    DEVICE void write_block(int64_t at, int stride, int64_t block, int32_t first) const
    {
        const pattern &a = s.source.pattern;
        const int64_t limit = block_end(s.blocking, rows, first);
        for (int i = 0; i < rows.height; i++) {
            const int64_t start = a.row_start[rows.row + i], end = a.row_start[rows.row + i + 1];
            int64_t k = start + (block - row_begin) * s.blocking.c;
            if (k >= end || a.columns[k] != first)
                k = first_column_from(a.columns, start, min64(end, k + 1), first);
            for (int j = 0; j < s.blocking.c; j++) {
                const bool present = k < end && a.columns[k] - first == j && a.columns[k] < limit;
                put_value(s, at + int64_t(j * rows.height + i) * stride, present ? k : -1);
                k += present;
            }
        }
    }

    DEVICE void write_blocks(int64_t at, uint32_t *indices) const
    {
        const int area = head.height * s.blocking.c;
        for (int step = 0, done = 0; done < blocks; step++) {
            const uint32_t busy = lanes_where(step < length);
            const int rank = __popc(busy & ((1U << lane_number()) - 1));
            const int32_t first = step < length ? column(step) : 0;
            const int64_t block = begin + (int64_t(step) << head.split);
            const int index = page_of(first) << PAGE_BITS | (first & (PAGE_COLUMNS - 1));
            if (step < length && head.pages)
                reinterpret_cast<uint16_t *>(indices)[done + rank] = uint16_t(index);
            else if (step < length)
                indices[done + rank] = uint32_t(s.hot.aliases ? s.hot.aliases[first] : first);
            if (step < length && s.blocking.r * s.blocking.c == 1)
                put_value(s, at + done + rank, block);
            else if (step < length)
                write_block(at + int64_t(done) * area + rank, __popc(busy), block, first);
            done += __popc(busy);
        }
    }
};

DEVICE void measure_slices(const setup &s, int64_t number)
{
    const Writer writer(s, number);
    if (lane_number() > 0)
        return;
    s.places[number] = pair_of(divide_up(writer.values(), SLICE_ALIGNMENT),
                               divide_up(writer.words(), SLICE_ALIGNMENT));
    if (writer.values() % SLICE_ALIGNMENT)
        atomicAdd(s.gaps + number % SLICE_LANES,
                  Wide(SLICE_ALIGNMENT - writer.values() % SLICE_ALIGNMENT));
}

DEVICE void write_slices(const setup &s, int64_t number)
{
    Writer(s, number).write(number);
}

/* ---- For the vendors ---- */

DEVICE void narrow_starts(const setup &s, int64_t n)
{
    s.vendor_starts[n] = int32_t(s.numbers[n]);
}

/* Sliced ELL, for which cuSPARSE has no conversion. */
DEVICE void measure_ell(const setup &s, int64_t slice)
{
    s.numbers[slice] = int64_t(census_of_slice(&s.source.pattern, slice * SLICE_LANES).padded);
}

DEVICE void write_ell(const setup &s, int64_t row)
{
    const pattern &a = s.source.pattern;
    const int64_t *start = s.numbers + row / SLICE_LANES, end = a.row_start[min64(row + 1, a.rows)];
    int64_t k = a.row_start[min64(row, a.rows)];
    for (int64_t at = start[0] + row % SLICE_LANES; at < start[1]; at += SLICE_LANES, k++) {
        s.vendor_columns[at] = k < end ? a.columns[k] : -1;
        put_value(s, at, k < end ? k : -1);
    }
}

#endif
