/* Y = alpha A X + beta Y for up to VECTOR_GROUP vectors. A group of lanes takes R rows of a slice's
 * blocks, whatever their shape, a column at a time.
 *
 * TEAM neighbouring lanes pool the block rows of as many owners and deal out the vectors, so each
 * keeps R x VECTOR_GROUP sums. For row-major X, a larger team reads more of a row at once, but
 * passes more values around. For column-major X, each lane is its own team. */
#ifndef RSBG_GPU_MODULE_MANY_CUH
#define RSBG_GPU_MODULE_MANY_CUH

#include "gpu/module/scatter.cuh"

template <int TEAM> struct Team {
    static constexpr int teams = SLICE_LANES / TEAM, vectors = VECTOR_GROUP / TEAM;

    /* The v-th of this lane's vectors. */
    static DEVICE int vector(int v)
    {
        return v * TEAM + lane_number() % TEAM;
    }

    template <class T> static DEVICE T from_owner(T value, int owner)
    {
        return TEAM > 1 ? from_lane(value, owner * teams + lane_number() / TEAM) : value;
    }

    /* Leaves the total of 2^split neighbouring lanes' block rows with the first of them. */
    template <class T> static DEVICE void add_owners(T (&sums)[TEAM][vectors], int split)
    {
        UNROLLED (level, MAX_SPLIT)
            if (level < split)
                UNROLLED (owner, TEAM)
                    UNROLLED (v, vectors) {
                        const int other = (1 << level) / teams;
                        T &sum = sums[owner][v];
                        if (!other)
                            sum = sum + from_lane(sum, lane_number() ^ TEAM << level);
                        else if ((owner & (2 * other - 1)) == 0)
                            sum = sum + sums[owner | other][v];
                    }
    }
};

/* The next few columns of the lanes' blocks, from row `begin`. `j` counts within a block. */
template <class T, class V, int R> struct Strips {
    static constexpr int count = MANY_STRIPS(R);

    Block<V> blocks[count];
    int within[count];
    T values[count][R];

    DEVICE Strips(Reader<T> &reader, int c, int begin, int &j)
    {
        const int height = reader.head.height;
        UNROLLED (s, count) {
            const bool last = j + 1 == c;
            blocks[s] = reader.template next<V>(uint32_t(height * c), reader.is_diagonal(), last);
            UNROLLED (i, R)
                values[s][i] = reader.load(blocks[s], j * height + begin + i);
            within[s] = j;
            j = last ? 0 : j + 1;
        }
    }

    /* Or -1 if the lane has no block. Only 1 x 1 blocks have hot columns. */
    DEVICE int column(const sliced_matrix &a, const Reader<T> &reader, int s) const
    {
        const int found = reader.column(blocks[s], reader.is_diagonal()),
                  first = R == 1 ? true_column(a, found) : found;
        return blocks[s].present ? int(column_within(a, first, within[s])) : -1;
    }
};

/* The rows of X that some strips are multiplied with. */
template <class T, class V, int R, int TEAM> struct Factors {
    static constexpr int count = Strips<T, V, R>::count, vectors = Team<TEAM>::vectors;

    bool present[count][TEAM];
    T x[count][TEAM][vectors];

    DEVICE Factors(const launch &call, const Reader<T> &reader, const Strips<T, V, R> &strips)
    {
        int columns[count];
        UNROLLED (s, count)
            columns[s] = strips.column(call.matrix, reader, s);
        UNROLLED (s, count)
            UNROLLED (owner, TEAM) {
                const int column = Team<TEAM>::from_owner(columns[s], owner);
                present[s][owner] = column >= 0;
                UNROLLED (v, vectors) {
                    const int vector = Team<TEAM>::vector(v);
                    x[s][owner][v] =
                        read_cached(element<T>(call.x, uint32_t(column < 0 ? 0 : column),
                                               vector < call.vectors ? vector : 0));
                }
            }
    }

    DEVICE void multiply(const launch &call, const Strips<T, V, R> &strips,
                         T (&sums)[R][TEAM][vectors]) const
    {
        UNROLLED (s, count)
            UNROLLED (i, R)
                UNROLLED (owner, TEAM) {
                    const T value = Team<TEAM>::from_owner(
                        conjugate_if(call.conjugate, strips.values[s][i]), owner);
                    UNROLLED (v, vectors)
                        if (present[s][owner])
                            accumulate(sums[i][owner][v], value, x[s][owner][v]);
                }
    }
};

template <class T, int R, int TEAM>
DEVICE void store_many(const launch &call, const Reader<T> &reader, int begin, int end,
                       T (&sums)[R][TEAM][VECTOR_GROUP / TEAM])
{
    const piece own = reader.head.partial ? reader.which_piece() : piece{};
    UNROLLED (i, R)
        Team<TEAM>::add_owners(sums[i], reader.head.split);
    UNROLLED (owner, TEAM) {
        const int row = Team<TEAM>::from_owner(reader.leads_row() ? reader.first_row() : -1, owner);
        UNROLLED (i, R)
            UNROLLED (v, Team<TEAM>::vectors) {
                const int vector = Team<TEAM>::vector(v);
                if (row < 0 || begin + i >= end || vector >= call.vectors)
                    continue;
                if (reader.head.partial)
                    *partial_sum<T>(call.matrix, own.first_slot + own.number, begin + i, vector) =
                        sums[i][owner][v];
                else
                    finish(call, element<T>(call.y, row + begin + i, vector), sums[i][owner][v]);
            }
    }
    if (reader.head.partial)
        join_pieces(call, reader, begin, end);
}

/* Strips are asked for while those before them are multiplied. */
template <class T, class V, int R, int TEAM>
BOUNDED_KERNEL(R <= 2 ? 4 : 3)
void multiply_many(const launch call)
{
    const uint32_t passes =
        R == 1 && std::is_same<V, T>::value ? 1 : uint32_t(call.matrix.r + R - 1) / R;
    const uint32_t number = group_number();
    if (number / passes >= call.matrix.slice_count)
        return;
    Reader<T> reader(call, number / passes);
    const int height = reader.head.height, begin = int(number % passes) * R;
    if (begin >= height)
        return;

    T sums[R][TEAM][VECTOR_GROUP / TEAM] = {};
    int j = 0;
    Strips<T, V, R> strips(reader, call.matrix.c, begin, j);
    while (strips.blocks[0].stride > 0) {
        const Factors<T, V, R, TEAM> factors(call, reader, strips);
        const Strips<T, V, R> next(reader, call.matrix.c, begin, j);
        factors.multiply(call, strips, sums);
        strips = next;
    }
    store_many<T, R, TEAM>(call, reader, begin, begin + R < height ? begin + R : height, sums);
}

#endif
