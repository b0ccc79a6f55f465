/* Y = alpha A X + beta Y for up to VECTOR_GROUP vectors. A group of lanes takes R rows of a slice's
 * blocks, whatever their shape, and each lane keeps VECTOR_GROUP sums for each of those rows.
 *
 * For column-major X they are its own block row's, one for each vector. For row-major X, where a
 * row's elements are neighbours in memory, neighbouring lanes take neighbouring vectors, and the
 * sums belong to the block rows of VECTOR_GROUP different lanes. */
#ifndef RSBG_BACKEND_GPU_MODULE_MANY_CUH
#define RSBG_BACKEND_GPU_MODULE_MANY_CUH

#include "backend/gpu/module/scatter.cuh"

template <bool ROW_MAJOR> struct Sharing {
    static constexpr int teams = SLICE_LANES / VECTOR_GROUP, team_levels = 2;

    /* The lane whose block row the k-th sum belongs to, and the vector. */
    static DEVICE int owner(int k)
    {
        return ROW_MAJOR ? k * teams + lane_number() / VECTOR_GROUP : lane_number();
    }

    static DEVICE int vector(int k)
    {
        return ROW_MAJOR ? lane_number() % VECTOR_GROUP : k;
    }

    template <class T> static DEVICE T from_owner(T value, int k)
    {
        return ROW_MAJOR ? from_lane(value, owner(k)) : value;
    }

    /* Leaves the total of 2^split neighbouring owners with the first of them. */
    template <class T> static DEVICE void add_owners(T (&sums)[VECTOR_GROUP], int split)
    {
        UNROLLED (level, MAX_SPLIT)
            UNROLLED (k, VECTOR_GROUP) {
                const int other = ROW_MAJOR ? 1 << level >> team_levels : 0;
                if (level < split && !other)
                    sums[k] =
                        sums[k] +
                        from_lane(sums[k], lane_number() ^ (ROW_MAJOR ? VECTOR_GROUP : 1) << level);
                else if (level < split && (k & (2 * other - 1)) == 0)
                    sums[k] = sums[k] + sums[k | other];
            }
    }
};

/* R rows of one column of the lanes' blocks. */
template <class T, int R> struct Strip {
    T values[R];

    DEVICE Strip(const Reader<T> &reader, const Block<T> &block, int begin, int j)
    {
        UNROLLED (i, R)
            values[i] = reader.value(block, j * reader.head.height + begin + i);
    }
};

/* Each strip is asked for while the one before it is multiplied. `strip` comes as the block's first
 * and leaves as that of the next. */
template <class T, int R, bool ROW_MAJOR>
DEVICE void many_step(const launch &call, const Reader<T> &reader, const Block<T> &block,
                      const Block<T> &next, Strip<T, R> &strip, int begin,
                      T (&sums)[R][VECTOR_GROUP])
{
    using Share = Sharing<ROW_MAJOR>;
    const sliced_matrix &a = call.matrix;
    const int found = true_column(a, reader.column(block)), own_column = block.present ? found : -1;
    int columns[VECTOR_GROUP];
    UNROLLED (k, VECTOR_GROUP)
        columns[k] = Share::from_owner(own_column, k);
#pragma unroll 1
    for (int j = 0; j < a.c; j++) {
        const bool last = j + 1 == a.c;
        const Strip<T, R> following(reader, last ? next : block, begin, last ? 0 : j + 1);
        T x[VECTOR_GROUP];
        UNROLLED (k, VECTOR_GROUP) {
            const int vector = Share::vector(k) < call.vectors ? Share::vector(k) : 0;
            const uint32_t column = column_within(a, columns[k] < 0 ? 0 : columns[k], j);
            x[k] = read_cached(element<T>(call.x, column, vector));
        }
        UNROLLED (i, R)
            UNROLLED (k, VECTOR_GROUP) {
                const T value = Share::from_owner(conjugate_if(call.conjugate, strip.values[i]), k);
                if (columns[k] >= 0)
                    accumulate(sums[i][k], value, x[k]);
            }
        strip = following;
    }
}

template <class T, int R, bool ROW_MAJOR>
DEVICE void store_many(const launch &call, const Reader<T> &reader, int begin, int end,
                       T (&sums)[R][VECTOR_GROUP])
{
    using Share = Sharing<ROW_MAJOR>;
    const piece own = reader.head.partial ? reader.which_piece() : piece{};
    UNROLLED (i, R)
        Share::add_owners(sums[i], reader.head.split);
    UNROLLED (k, VECTOR_GROUP) {
        const int row = Share::from_owner(reader.leads_row() ? reader.first_row() : -1, k);
        UNROLLED (i, R) {
            if (row < 0 || begin + i >= end || Share::vector(k) >= call.vectors)
                continue;
            if (reader.head.partial)
                *partial_sum<T>(call.matrix, own.first_slot + own.number, begin + i,
                                Share::vector(k)) = sums[i][k];
            else
                finish(call, element<T>(call.y, row + begin + i, Share::vector(k)), sums[i][k]);
        }
    }
    if (reader.head.partial)
        join_pieces(call, reader, begin, end);
}

template <class T, int R, bool ROW_MAJOR>
BOUNDED_KERNEL(R == 1 ? 6 : 3)
void multiply_many(const launch call)
{
    const uint32_t passes = R == 1 ? 1 : uint32_t(call.matrix.r + R - 1) / R;
    const uint32_t number = group_number();
    if (number / passes >= call.matrix.slice_count)
        return;
    Reader<T> reader(call, number / passes);
    const int height = reader.head.height, begin = int(number % passes) * R;
    const uint32_t area = uint32_t(height * call.matrix.c);
    if (begin >= height)
        return;

    T sums[R][VECTOR_GROUP] = {};
    Block<T> block = reader.next(area, reader.is_diagonal());
    Strip<T, R> strip(reader, block, begin, 0);
    while (block.stride > 0) {
        const Block<T> next = reader.next(area, reader.is_diagonal());
        many_step<T, R, ROW_MAJOR>(call, reader, block, next, strip, begin, sums);
        block = next;
    }
    store_many<T, R, ROW_MAJOR>(call, reader, begin, begin + R < height ? begin + R : height, sums);
}

#endif
