/* Products that add to y at a block's columns. Atomic additions come in any order, so the last
 * bits vary from call to call; y has been scaled beforehand. */
#ifndef RSBG_GPU_MODULE_SCATTER_CUH
#define RSBG_GPU_MODULE_SCATTER_CUH

#include "gpu/module/reader.cuh"

/* y[column + j] += terms[j] for every lane whose column is not negative. Additions to one line of
 * memory cost as much as one, so neighbouring lanes take neighbouring j. */
template <class T, int C>
DEVICE void add_columns(const launch &call, int column, const T (&terms)[C])
{
    UNROLLED (turn, C) {
        const int n = turn * SLICE_LANES + lane_number(), owner = n / C, j = n % C;
        const int first = from_lane(column, owner);
        T term{};
        UNROLLED (k, C) {
            const T offered = from_lane(terms[k], owner);
            term = choose(k == j, offered, term);
        }
        if (first >= 0 && j < call.matrix.cols - first)
            add_atomically(element<T>(call.y, first + j, 0), term);
    }
}

/* A lane asks ahead for as many columns of a block as its registers hold. */
template <class T, class V, int R> struct Square {
    static constexpr int column_bytes = R * int(sizeof(Loaded<V>));
    static constexpr int columns = R * column_bytes <= 576 ? R : 256 / column_bytes;

    Block<V> block;
    Loaded<V> values[columns][R];

    DEVICE void load(Reader<T> &reader)
    {
        block = reader.template next<V>(uint32_t(reader.head.height * R), false);
        UNROLLED (j, columns)
            UNROLLED (i, R)
                values[j][i] = reader.load(block, j * reader.head.height + i);
    }

    DEVICE T value(const Reader<T> &reader, int i, int j) const
    {
        if (j < columns)
            return reader.storage.value(values[j][i]);
        return reader.storage.value(reader.load(block, j * reader.head.height + i));
    }
};

/* Blocks left of the diagonal count twice; the one on it is stored whole. */
template <class T, class V, int R>
DEVICE void mirror_step(const launch &call, const Reader<T> &reader, const Square<T, V, R> &square,
                        const T (&x_rows)[R], T (&sums)[R])
{
    const int height = reader.head.height;
    const Block<V> &block = square.block;
    T terms[R] = {};
    const int column = reader.column(block, false);
    UNROLLED (j, R) {
        const T x =
            conjugate_if(call.conjugate,
                         read_cached(element<T>(call.x, column_within(call.matrix, column, j), 0)));
        UNROLLED (i, R) {
            const T a = square.value(reader, i, j);
            if (block.present)
                accumulate(sums[i], a, x);
            if (i < height)
                accumulate(terms[j], a, x_rows[i]);
            settle(sums[i]);
        }
        terms[j] = conjugate_if(call.conjugate != call.mirror_conjugate, terms[j]);
        settle(terms[j]);
    }
    add_columns(call, block.present && column != reader.first_row() ? column : -1, terms);
}

template <class T, class V, int R> DEVICE void mirror_slice(const launch &call, Reader<T> &reader)
{
    const T alpha = scalar<T>(call.alpha);
    const int height = reader.has_row() ? reader.head.height : 0;
    T x_rows[R], sums[R] = {};
    Square<T, V, R> square;
    square.load(reader);
    UNROLLED (i, R) {
        const T scaled =
            i < height ? alpha * read_cached(element<T>(call.x, reader.first_row() + i, 0)) : T{};
        x_rows[i] = conjugate_if(call.conjugate != call.mirror_conjugate,
                                 choose(call.mirror_negate, -scaled, scaled));
    }
    for (; square.block.stride > 0; square.load(reader))
        mirror_step(call, reader, square, x_rows, sums);
    UNROLLED (i, R) {
        const T sum = conjugate_if(call.conjugate, sum_over_lanes(sums[i], reader.head.split));
        sums[i] = i < height ? alpha * sum : T{};
    }
    add_columns(call, reader.leads_row() ? reader.first_row() : -1, sums);
}

template <class T, class V, int R>
BOUNDED_KERNEL(R <= 3   ? 6
               : R <= 6 ? 3
                        : 1)
void multiply_mirrored(const launch call)
{
    const uint32_t number = group_number();
    if (number >= call.matrix.slice_count)
        return;
    Reader<T> reader(call, number);
    if (reader.storage.template falls_back<V>())
        mirror_slice<T, T, R>(call, reader);
    else
        mirror_slice<T, V, R>(call, reader);
}

/* The column itself, where the layout may give the number of a hot one. */
DEVICE int true_column(const sliced_matrix &a, int column)
{
    return column < 0 ? read_cached(a.hot_columns + ~column) : column;
}

/* For the operation that the plan was not made for, so one kernel serves all shapes. */
template <class T>
__global__ __launch_bounds__(BLOCK_THREADS, 1) void multiply_scattered(const launch call)
{
    constexpr int MAX_HEIGHT = 8;
    const sliced_matrix &a = call.matrix;
    const uint32_t number = group_number();
    if (number >= a.slice_count)
        return;
    Reader<T> reader(call, number);
    const int height = reader.has_row() ? reader.head.height : 0;
    T x_rows[MAX_HEIGHT];
    UNROLLED (i, MAX_HEIGHT)
        x_rows[i] = i < height
                        ? scalar<T>(call.alpha) * *element<T>(call.x, reader.first_row() + i, 0)
                        : T{};
    while (reader.has_more()) {
        const Block<Any> block =
            reader.template next<Any>(uint32_t(reader.head.height * a.c), reader.is_diagonal());
        const int column = true_column(a, reader.column(block, reader.is_diagonal()));
        for (int j = 0; block.present && j < a.c && j < a.cols - column; j++) {
            T term{};
            UNROLLED (i, MAX_HEIGHT)
                if (i < height)
                    accumulate(term,
                               conjugate_if(call.conjugate, reader.load(block, j * height + i)),
                               x_rows[i]);
            add_atomically(element<T>(call.y, column + j, 0), term);
        }
    }
}

#endif
