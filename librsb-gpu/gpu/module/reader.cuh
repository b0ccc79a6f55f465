/* One lane's way through a slice. All 32 lanes call every method together. */
#ifndef RSBG_GPU_MODULE_READER_CUH
#define RSBG_GPU_MODULE_READER_CUH

#include "gpu/module/storage.cuh"

/* A lane's block in one step. A lane that has none reads a neighbour's, and ignores it: loads with
 * no condition on them can all be under way at once. */
template <class V> struct Block {
    bool present;
    const V *values;
    uint32_t stride;      /* from one element to the next */
    uint32_t word, shift; /* where its index is */
};

/* A slice comes in one load, a word to a lane, and is then passed around. */
class SliceWords
{
    static constexpr int WORDS = sizeof(slice) / sizeof(uint32_t);
    const uint32_t own;

  public:
    DEVICE explicit SliceWords(const slice *address)
        : own(read_cached(reinterpret_cast<const uint32_t *>(address) +
                          (lane_number() < WORDS ? lane_number() : 0)))
    {
    }

    DEVICE slice_head head() const
    {
        uint32_t words[sizeof(slice_head) / sizeof own];
        UNROLLED (n, int(sizeof words / sizeof own))
            words[n] = from_one_lane(own, n);
        slice_head head;
        __builtin_memcpy(&head, words, sizeof head);
        return head;
    }

    DEVICE int length() const
    {
        const int byte = int(sizeof(slice_head)) + lane_number();
        return uint8_t(from_lane(own, byte / 4) >> byte % 4 * 8);
    }
};

template <class T> class Reader
{
  public:
    const slice_head head;
    const Storage<T> storage;

    DEVICE Reader(const launch &call, uint32_t number)
        : Reader(call.matrix, SliceWords(call.matrix.slices + number))
    {
    }

    DEVICE Reader(const sliced_matrix &a, SliceWords loaded)
        : head(loaded.head()), storage(a, head), length(loaded.length()),
          words(a.words + int64_t(head.words) * SLICE_ALIGNMENT),
          indices(opaque(piece_words() + (head.partial ? PIECE_WORDS : 0))),
          page(lane_number() < head.pages ? read_cached(words + lane_number()) : 0),
          offset(read_offset())
    {
    }

    DEVICE bool has_more() const
    {
        return lanes_where(step < length) != 0;
    }

    DEVICE bool is_diagonal() const
    {
        return head.indexing == INDEXING_DIAGONAL;
    }

    /* Begins to load the next block's index, and does not wait for it. Unless the reader
     * is told to `advance`, the same block comes again. */
    template <class V> DEVICE Block<V> next(uint32_t area, bool diagonal, bool advance = true)
    {
        const bool present = step < length;
        const uint32_t busy = !diagonal ? lanes_where(present)
                              : present ? ~0U
                                        : 0,
                       paged = head.indexing == INDEXING_PAGED;
        const uint32_t rank =
            uint32_t(diagonal ? lane_number() : __popc(busy & ((1U << lane_number()) - 1)));
        Block<V> block = {present,
                          storage.template at<V>(diagonal ? uint32_t(step) * SLICE_LANES + rank
                                                          : done * area + rank),
                          uint32_t(__popc(busy)), uint32_t(step), 0};
        if (!diagonal) {
            block.word = read_once(indices + ((done + rank) >> paged));
            block.shift = ((done + rank) & paged) * 16;
        }
        step += advance;
        done += advance ? block.stride : 0;
        return block;
    }

    /* The block's first column, or ~n for the n-th hot column; 0 if there is no block. */
    template <class V> DEVICE int column(const Block<V> &block, bool diagonal) const
    {
        const uint32_t index = block.word >> block.shift;
        const uint32_t within = head.indexing == INDEXING_WIDE ? ~0U : PAGE_COLUMNS - 1;
        const uint32_t column = from_lane(page, int(diagonal ? index : index >> PAGE_BITS)) +
                                (diagonal ? uint32_t(lane_number()) : index & within);
        return block.present ? int(column) : 0;
    }

    /* Element number j · height + i, as it is stored. */
    template <class V> DEVICE auto load(const Block<V> &block, int element) const
    {
        return storage.load(block.values + uint32_t(element) * block.stride);
    }

    DEVICE bool has_row() const
    {
        return lane_number() >> head.split < head.block_rows;
    }

    /* Of the lanes that share a block row, the one that writes. */
    DEVICE bool leads_row() const
    {
        return has_row() && lane_number() % (1 << head.split) == 0;
    }

    DEVICE int first_row() const
    {
        return head.row + offset;
    }

    DEVICE piece which_piece() const
    {
        return *reinterpret_cast<const piece *>(piece_words());
    }

  private:
    const int length;

    const uint32_t *const words, *const indices;
    const uint32_t page;
    const int offset;
    int step = 0;
    uint32_t done = 0; /* blocks, by all lanes */

    DEVICE const uint32_t *piece_words() const
    {
        return words + head.pages + (head.listed ? (head.block_rows + 1) / 2 : 0);
    }

    DEVICE int read_offset() const
    {
        const int block_row = lane_number() >> head.split;
        if (head.listed && has_row())
            return read_cached(reinterpret_cast<const uint16_t *>(words + head.pages) + block_row);
        return block_row * head.height;
    }
};

/* Which group of 32 lanes this is, in the whole launch. The shuffle tells the compiler that the
 * lanes agree on it. */
DEVICE uint32_t group_number()
{
    return blockIdx.x * (blockDim.x / SLICE_LANES) + from_one_lane(threadIdx.x / SLICE_LANES, 0);
}

/* Column j of a block. Past the last column its values are zero, and any x will do. */
DEVICE uint32_t column_within(const sliced_matrix &a, int first, int j)
{
    const uint32_t column = uint32_t(first) + uint32_t(j), last = uint32_t(a.cols - 1);
    return j > 0 && column > last ? last : column;
}

template <class T> DEVICE T *partial_sum(const sliced_matrix &a, uint32_t slot, int i, int vector)
{
    return static_cast<T *>(a.partial_sums) + (int64_t(slot) * a.r + i) * VECTOR_GROUP + vector;
}

/* Once a piece has stored its partial sums for rows [begin, end) of its block row: the last piece
 * to get here adds them all up, always in the same order. The sums share the lanes, so that all
 * wait for memory at once. */
template <class T>
DEVICE void join_pieces(const launch &call, const Reader<T> &reader, int begin, int end)
{
    const piece own = reader.which_piece();
    if (!arrives_last(call.matrix.arrivals + int64_t(own.first_slot) * call.matrix.r + begin,
                      own.count))
        return;
    const int sums = (end - begin) * call.vectors, lane = lane_number_afresh();
    int split = MAX_SPLIT;
    while (split > 0 && sums << split > SLICE_LANES)
        split--;
    const uint32_t lanes = 1U << split, place = uint32_t(lane) & (lanes - 1);
#pragma unroll 1
    for (int first = 0; first < sums; first += SLICE_LANES) {
        const int n = first + (lane >> split);
        const int i = begin + n / call.vectors, vector = n % call.vectors;
        T sum{};
#pragma unroll 4
        for (uint32_t k = place; k < (n < sums ? own.count : 0); k += lanes)
            sum = sum + read_fresh(partial_sum<T>(call.matrix, own.first_slot + k, i, vector));
        sum = sum_over_lanes(sum, split);
        if (n < sums && place == 0)
            finish(call, element<T>(call.y, reader.first_row() + i, vector), sum);
    }
}

#endif
