/* Every instance of our kernels, and the small ones that work on vectors alone. */
#include "gpu/module/gather.cuh"
#include "gpu/module/many.cuh"

namespace
{

DEVICE int64_t thread_number()
{
    return int64_t(blockIdx.x) * BLOCK_THREADS + threadIdx.x;
}

template <class T> __global__ __launch_bounds__(BLOCK_THREADS) void combine(const launch call)
{
    for (int64_t n = thread_number(); n < call.count * call.vectors;
         n += int64_t(gridDim.x) * BLOCK_THREADS) {
        const int64_t index = call.vectors == 1 ? n : n / call.vectors;
        const int vector = int(n - index * call.vectors);
        const T beta = scalar<T>(call.beta);
        T *y = element<T>(call.y, call.y_rows ? call.y_rows[index] : index, vector);
        const int64_t from = call.x_rows ? call.x_rows[index] : index;
        if (call.x.base)
            finish(call, y, conjugate_if(call.conjugate, *element<T>(call.x, from, vector)));
        else
            *y = is_zero(beta) ? T{} : beta * *y;
    }
}

template <class T> __global__ __launch_bounds__(BLOCK_THREADS) void pack_hot(const launch call)
{
    const int64_t n = thread_number();
    if (n < call.matrix.hot_count)
        static_cast<T *>(call.matrix.hot_x)[n] = *element<T>(call.x, call.matrix.hot_columns[n], 0);
}

/* The store never happens on cleared memory, but keeps the loads alive. */
__global__ __launch_bounds__(BLOCK_THREADS) void read_all(const launch call)
{
    struct alignas(16) Pair {
        uint64_t a, b;
    };
    const Pair *pairs = static_cast<const Pair *>(call.x.base);
    uint64_t bits = 0;
#pragma unroll 4
    for (int64_t n = thread_number(); n < call.count; n += int64_t(gridDim.x) * BLOCK_THREADS) {
        const Pair pair = pairs[n];
        bits |= pair.a ^ pair.b;
    }
    if (bits == uint64_t(call.count))
        *static_cast<uint64_t *>(call.y.base) = bits;
}

__global__ void idle(const launch call)
{
    pause_for(call.count);
}

using Kernel = void (*)(launch);

template <class T, class V, int R = 8, int C = 8> Kernel blocks_kernel(int r, int c)
{
    if constexpr (R == 0)
        return nullptr;
    else {
        if constexpr (std::is_same<V, T>::value || TAKES_CODECS(R, C))
            if (r == R && c == C)
                return multiply_blocks<T, V, R, C>;
        return blocks_kernel<T, V, (C == 1 ? R - 1 : R), (C == 1 ? 8 : C - 1)>(r, c);
    }
}

template <class T, class V, int R = 8> Kernel mirrored_kernel(int r)
{
    if constexpr (R == 1)
        return nullptr;
    else {
        if constexpr (std::is_same<V, T>::value || TAKES_CODECS(R, R))
            if (r == R)
                return multiply_mirrored<T, V, R>;
        return mirrored_kernel<T, V, R - 1>(r);
    }
}

template <class T, class V, int R> Kernel many_kernel(int rows, bool row_major)
{
    constexpr int team = R <= 2 ? 4 : 2;
    if constexpr (R == 0)
        return nullptr;
    else if (rows == R)
        return row_major ? multiply_many<T, V, R, team> : multiply_many<T, V, R, 1>;
    else
        return many_kernel<T, V, R - 1>(rows, row_major);
}

template <class T, class V> Kernel stored_kernel(kernel_key key)
{
    return key.which == KERNEL_HOT         ? multiply_hot<T, V>
           : key.which == KERNEL_DIAGONALS ? multiply_diagonals<T, V>
           : key.which == KERNEL_MIRRORED  ? mirrored_kernel<T, V>(key.r)
                                           : blocks_kernel<T, V>(key.r, key.c);
}

/* With a codec, many vectors are multiplied by one row of a block at a time. */
template <class T> Kernel typed_kernel(kernel_key key)
{
    const bool by_rows = key.which == KERNEL_MANY_ROWS;
    switch (key.which) {
    case KERNEL_BLOCKS:
    case KERNEL_DIAGONALS:
    case KERNEL_HOT:
    case KERNEL_MIRRORED:
        return codec_has_tables(key.codec) ? stored_kernel<T, Code>(key)
               : key.codec                 ? stored_kernel<T, Floats<T>>(key)
                                           : stored_kernel<T, T>(key);
    case KERNEL_SCATTERED:
        return multiply_scattered<T>;
    case KERNEL_MANY_ROWS:
    case KERNEL_MANY_COLUMNS:
        return key.codec ? many_kernel<T, Any, 1>(1, by_rows)
                         : many_kernel<T, T, MOST_MANY_ROWS(sizeof(T))>(many_rows(key.r, sizeof(T)),
                                                                        by_rows);
    case KERNEL_COMBINE:
        return combine<T>;
    case KERNEL_PACK:
        return pack_hot<T>;
    case KERNEL_READ:
        return read_all;
    default:
        return idle;
    }
}

} // namespace

const void *kernel_address(kernel_key key)
{
    const Kernel kernels[] = {typed_kernel<float>(key), typed_kernel<double>(key),
                              typed_kernel<Complex<float>>(key),
                              typed_kernel<Complex<double>>(key)};
    return reinterpret_cast<const void *>(kernels[key.type]);
}
