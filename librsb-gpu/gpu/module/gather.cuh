/* y = alpha A x + beta y, with every row summed by its own lanes: the same bits on every call.
 * conj(A) x is taken as conj(A conj(x)), which keeps conjugation away from the values. */
#ifndef RSBG_GPU_MODULE_GATHER_CUH
#define RSBG_GPU_MODULE_GATHER_CUH

#include "gpu/module/diagonals.cuh"
#include "gpu/module/reader.cuh"

template <class T, bool HOT> DEVICE T read_x(const launch &call, const T *hot_x, int column, int j)
{
    const T *x = static_cast<const T *>(call.x.base);
    if (HOT)
        return conjugate_if(call.conjugate, *(column < 0 ? hot_x + ~column : x + column));
    return conjugate_if(call.conjugate, read_cached(x + column_within(call.matrix, column, j)));
}

/* Memory answers slowly, so a lane asks for several small blocks before it uses the first, and for
 * as many columns of a large one as its registers hold. */
template <class T, class V, int R, int C, bool HOT> struct Batch {
    static constexpr int column_bytes = R * int(sizeof(T));
    static constexpr int steps = BATCH_STEPS(C * column_bytes);
    static constexpr int columns = C * column_bytes <= 288 ? C : 256 / column_bytes;

    Block<V> blocks[steps];
    Loaded<V> values[steps][columns][R];

    DEVICE void load(Reader<T> &reader)
    {
        const int height = R == 1 ? 1 : reader.head.height;
        UNROLLED (s, steps) {
            blocks[s] = reader.template next<V>(uint32_t(height * C), false);
            UNROLLED (j, columns)
                UNROLLED (i, R)
                    values[s][j][i] = reader.load(blocks[s], j * height + i);
        }
    }

    /* Rows past the slice's height gather nonsense, which is never stored. */
    DEVICE void multiply(const launch &call, const Reader<T> &reader, const T *hot_x,
                         T (&sums)[R]) const
    {
        T x[steps][C];
        UNROLLED (s, steps) {
            const int column = reader.column(blocks[s], false);
            UNROLLED (j, C)
                x[s][j] = read_x<T, HOT>(call, hot_x, column, j);
        }
        UNROLLED (s, steps)
            UNROLLED (i, R) {
                T sum = sums[i];
                UNROLLED (j, columns)
                    accumulate(sum, reader.storage.value(values[s][j][i]), x[s][j]);
                UNROLLED (k, C - columns)
                    accumulate(sum,
                               reader.storage.value(
                                   reader.load(blocks[s], (columns + k) * reader.head.height + i)),
                               x[s][columns + k]);
                sums[i] = choose(blocks[s].present, sum, sums[i]);
                settle(sums[i]);
            }
    }
};

/* The loop turns between loading and multiplying: within one pass the compiler would save
 * registers by putting off each load until its value is needed. */
template <class T, class V, int R, int C, bool HOT>
DEVICE void sum_rows(const launch &call, Reader<T> &reader, const T *hot_x, T (&sums)[R])
{
    Batch<T, V, R, C, HOT> batch;
    for (batch.load(reader); batch.blocks[0].stride > 0; batch.load(reader)) {
        batch.multiply(call, reader, hot_x, sums);
        if (!reader.has_more())
            return;
    }
}

template <class T, class V, int R, int C, bool HOT>
DEVICE void multiply_slice(const launch &call, SliceWords slice, const T *hot_x)
{
    Reader<T> reader(call.matrix, slice);
    T sums[R] = {};
    if (reader.storage.template falls_back<V>())
        sum_rows<T, T, R, C, HOT>(call, reader, hot_x, sums);
    else
        sum_rows<T, V, R, C, HOT>(call, reader, hot_x, sums);
#pragma unroll 1
    for (int level = 0; level < reader.head.split; level++)
        UNROLLED (i, R)
            sums[i] = sums[i] + from_lane(sums[i], lane_number() ^ 1 << level);

    const int rows = reader.leads_row() ? reader.head.height : 0;
    if (!reader.head.partial) {
        T *y = static_cast<T *>(call.y.base) + reader.first_row();
        UNROLLED (i, R)
            if (i < rows)
                finish(call, y + i, conjugate_if(call.conjugate, sums[i]));
        return;
    }
    const piece own = reader.which_piece();
    UNROLLED (i, R)
        if (i < rows)
            *partial_sum<T>(call.matrix, own.first_slot + own.number, i, 0) =
                conjugate_if(call.conjugate, sums[i]);
    join_pieces(call, reader, 0, reader.head.height);
}

template <class T, class V, int R, int C>
BOUNDED_KERNEL(R *C == 1 || (is_code<V> && R <= 3) ? 12 : 1)
void multiply_blocks(const launch call)
{
    const uint32_t number = group_number();
    if (number < call.matrix.slice_count)
        multiply_slice<T, V, R, C, false>(call, SliceWords(call.matrix.slices + number), nullptr);
}

/* Codes are so few bytes that only many slices side by side keep the memory busy. */
template <class T, class V>
BOUNDED_KERNEL(is_code<V> ? 16 : 12)
void multiply_diagonals(const launch call)
{
    const uint32_t number = group_number();
    if (number >= call.matrix.slice_count)
        return;
    const SliceWords slice(call.matrix.slices + number);
    if (slice.head().indexing == INDEXING_DIAGONAL)
        multiply_diagonal_slice<T, V>(call, slice.head());
    else
        multiply_slice<T, V, 1, 1, false>(call, slice, nullptr);
}

/* One block of threads stays on each multiprocessor, so that hot_x is loaded only once there. Its
 * groups take slices as they become free. */
template <class T, class V>
__global__ __launch_bounds__(HOT_BLOCK_THREADS, 1) void multiply_hot(const launch call)
{
    DYNAMIC_SHARED(double, shared)
    __shared__ unsigned taken;
    T *hot_x = reinterpret_cast<T *>(shared);
    for (int n = int(threadIdx.x); n < call.matrix.hot_count; n += HOT_BLOCK_THREADS)
        hot_x[n] = static_cast<const T *>(call.matrix.hot_x)[n];
    if (threadIdx.x == 0)
        taken = 0;
    __syncthreads();
    for (;;) {
        const unsigned turn = from_one_lane(lane_number() == 0 ? atomicAdd(&taken, 1U) : 0, 0);
        const uint32_t number = turn * gridDim.x + blockIdx.x;
        if (number >= call.matrix.slice_count)
            return;
        multiply_slice<T, V, 1, 1, true>(call, SliceWords(call.matrix.slices + number), hot_x);
    }
}

#endif
