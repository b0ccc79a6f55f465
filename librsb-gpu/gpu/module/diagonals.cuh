/* A slice of diagonals, with one vector. All its lanes are busy in every step and it has no
 * indices, so it needs none of a reader's counting, which would take longer than its bytes do. */
#ifndef RSBG_GPU_MODULE_DIAGONALS_CUH
#define RSBG_GPU_MODULE_DIAGONALS_CUH

#include "gpu/module/storage.cuh"

template <class T, class V> struct Diagonals {
    const Storage<T> &storage;
    const V *values;
    const T *x;
    const uint32_t first; /* in lane n, the first column of diagonal n */
    const bool conjugate;
    int done = 0;
    T sum{};

    template <int STEPS> DEVICE void add()
    {
        Loaded<V> loaded[STEPS];
        T factors[STEPS];
        UNROLLED (s, STEPS)
            loaded[s] = storage.load(values + s * SLICE_LANES);
        UNROLLED (s, STEPS)
            factors[s] = conjugate_if(conjugate, read_cached(x + from_one_lane(first, done + s)));
        UNROLLED (s, STEPS)
            accumulate(sum, storage.value(loaded[s]), factors[s]);
        done += STEPS;
        values += STEPS * SLICE_LANES;
    }

    /* The last batch has code for its exact length, so that no load needs a condition. */
    template <int MOST> DEVICE void add_the_last(int steps)
    {
        if (steps == MOST)
            add<MOST>();
        else if constexpr (MOST > 1)
            add_the_last<MOST - 1>(steps);
    }
};

/* A stencil of up to seven points is one batch. */
template <class T, class V>
DEVICE T sum_diagonals(const launch &call, const Storage<T> &storage, uint32_t first, int count)
{
    constexpr int usual = 4, longest = sizeof(T) > sizeof(double) ? usual : 7;
    Diagonals<T, V> diagonals{storage, storage.template at<V>(uint32_t(lane_number())),
                              opaque(static_cast<const T *>(call.x.base) + lane_number()), first,
                              call.conjugate};
#pragma unroll 1
    while (count - diagonals.done > longest)
        diagonals.template add<usual>();
    diagonals.template add_the_last<longest>(count - diagonals.done);
    return conjugate_if(call.conjugate, diagonals.sum);
}

template <class T, class V> DEVICE void multiply_diagonal_slice(const launch &call, slice_head head)
{
    const Storage<T> storage(call.matrix, head);
    const uint32_t *firsts = call.matrix.words + int64_t(head.words) * SLICE_ALIGNMENT;
    const uint32_t first = lane_number() < head.pages ? read_cached(firsts + lane_number()) : 0;
    const T sum = storage.template falls_back<V>()
                      ? sum_diagonals<T, T>(call, storage, first, head.pages)
                      : sum_diagonals<T, V>(call, storage, first, head.pages);
    finish(call, static_cast<T *>(call.y.base) + head.row + lane_number(), sum);
}

#endif
