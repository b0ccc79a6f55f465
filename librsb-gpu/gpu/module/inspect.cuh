/* Checking a caller's arrays, and sampling them. */
#ifndef RSBG_GPU_MODULE_INSPECT_CUH
#define RSBG_GPU_MODULE_INSPECT_CUH

#include "gpu/module/items.cuh"

/* ---- Checks ---- */

DEVICE int64_t given_index(const setup &s, const void *array, int64_t n)
{
    const int64_t index = s.given.wide ? static_cast<const int64_t *>(array)[n]
                                       : static_cast<const int32_t *>(array)[n];
    return int64_t(uint64_t(index) - uint64_t(s.given.base));
}

DEVICE void read_starts(const setup &s, int64_t row)
{
    const int64_t start = s.source.pattern.row_start[row] = given_index(s, s.given.starts, row);
    if (row == 0 ? start != 0 : start < given_index(s, s.given.starts, row - 1))
        s.given.verdict->faults = 1;
    if (row == s.source.pattern.rows && start != s.given.entries)
        s.given.verdict->faults = 1;
}

/* The pattern's columns are the given ones, or else are written here. */
DEVICE void read_columns(const setup &s, int64_t group)
{
    const pattern &a = s.source.pattern;
    Wide hash = 0;
    for_entries(s, group, [&](int32_t row, int64_t k) {
        const int64_t column = given_index(s, s.given.columns, k);
        const bool follows = k > 0 && k > a.row_start[row];
        if (column <= (follows ? given_index(s, s.given.columns, k - 1) : -1) || column >= a.cols)
            s.given.verdict->faults = 1;
        if (a.columns != s.given.columns)
            a.columns[k] = int32_t(column);
        hash += place_hash(row, int32_t(column));
    });
    add_to_total(&s.given.verdict->hash, hash);
}

/* The same bits for both zeros, and for all NaNs. */
DEVICE uint64_t bits_of_part(double number)
{
    return number == 0 ? 0 : number == number ? bits_of_double(number) : UINT64_MAX;
}

DEVICE Wide hash_of_entry(const setup &s, int64_t k, uint64_t place, bool image)
{
    const number own = number_at(s.given.numbers, k);
    const number value = image ? image_of_number(s.given.symmetry, own) : own;
    const uint64_t real = random_bits(bits_of_part(value.part[0]), place);
    return s.given.numbers.has_imaginary ? random_bits(bits_of_part(value.part[1]), real) : real;
}

/* The hashes of the entries on and below the diagonal, less those of the images of the entries on
 * and above it. */
DEVICE void weigh_triangles(const setup &s, int64_t group)
{
    Wide sum = 0;
    for_entries(s, group, [&](int32_t row, int64_t k) {
        const int32_t column = s.source.pattern.columns[k];
        const uint64_t place = place_hash(int32_t(max64(row, column)), int32_t(min64(row, column)));
        const Wide hash = hash_of_entry(s, k, place, column > row);
        sum += column > row ? -hash : column < row ? hash : hash - hash_of_entry(s, k, place, true);
    });
    add_to_total(&s.given.verdict->imbalance, sum);
}

DEVICE bool excuses(const setup &s, int64_t k, number a, number b)
{
    const number value = number_at(s.given.numbers, k);
    const double size = __builtin_fabs(value.part[0]) + __builtin_fabs(value.part[1]);
    return size <= DBL_MAX && numbers_agree(a, b, s.given.allowance * size);
}

/* Whether the row has an entry so large that a and b differ by its rounding. The diagonal is the
 * likeliest. */
DEVICE bool row_excuses(const setup &s, int32_t row, number a, number b)
{
    const pattern &p = s.source.pattern;
    const int64_t diagonal = pattern_find(&p, row, row);
    bool excused = diagonal >= 0 && excuses(s, diagonal, a, b);
    for (int64_t k = p.row_start[row]; !excused && k < p.row_start[row + 1]; k++)
        excused = excuses(s, k, a, b);
    return excused;
}

DEVICE bool agrees_with_image(const setup &s, int32_t row, int32_t column, int64_t k)
{
    const int64_t image = pattern_find(&s.source.pattern, column, row);
    const number own = number_at(s.given.numbers, k);
    const number other =
        image_of_number(s.given.symmetry, number_at(s.given.numbers, image < 0 ? k : image));
    return image >= 0 && (numbers_agree(own, other, 0) ||
                          (s.given.allowance > 0 && row_excuses(s, row, own, other) &&
                           row_excuses(s, column, own, other)));
}

/* Entry by entry, until the first fault. The imbalance is that of the triangles' sizes. */
DEVICE void compare_triangles(const setup &s, int64_t group)
{
    volatile Wide *faults = &s.given.verdict->faults;
    Wide excess = 0;
    if (lanes_where(*faults))
        return;
    for_entries(s, group, [&](int32_t row, int64_t k) {
        const int32_t column = s.source.pattern.columns[k];
        excess += Wide(column < row) - Wide(column > row);
        if (column <= row && !agrees_with_image(s, row, column, k))
            *faults = 1;
    });
    add_to_total(&s.given.verdict->imbalance, excess);
}

/* ---- Samples ---- */

DEVICE void take_excerpt(const setup &s, int64_t n)
{
    const pattern *a = &s.source.pattern;
    const int64_t k = excerpt_place(a, s.sample.shape, n);
    s.sample.excerpt[n] =
        excerpt_entry_at(a, s.given.numbers, pattern_row_of(a, k), k, s.sample.shape.images);
}

DEVICE void grow_balls(const setup &s, int64_t n)
{
    __shared__ ball_room room;
    s.sample.balls[n] = ball_grow(&s.source.pattern, int(n), &room);
}

DEVICE void find_neighbours(const setup &s, int64_t n)
{
    __shared__ neighbour_room room;
    const pattern *a = &s.source.pattern;
    const int64_t entry = entry_of_stratum(a, n, s.count, s.sample.seed);
    s.sample.neighbours[n] =
        neighbours_of(a, pattern_row_of(a, entry), a->columns[entry], false, &room);
}

/* Has each item add to a table of the block's own, and adds that to the whole. */
template <int SIZE, class Visit>
DEVICE void count_in_table(const setup &s, uint32_t *whole, Visit visit)
{
    __shared__ uint32_t table[SIZE];
    for (unsigned n = threadIdx.x; n < SIZE; n += blockDim.x)
        table[n] = 0;
    __syncthreads();
    for (int64_t n = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; n < s.count;
         n += int64_t(gridDim.x) * blockDim.x)
        visit(table, n);
    __syncthreads();
    for (unsigned n = threadIdx.x; n < SIZE; n += blockDim.x)
        if (table[n])
            atomicAdd(whole + n, table[n]);
}

/* An item is a row, and the first of each slice also speaks for that. */
DEVICE void take_census(const setup &s, int64_t)
{
    row_census *census = &s.sample.findings->census;
    slice_census own = {0, 0, 0};
    count_in_table<
        2 *
        LENGTH_CLASSES>(s, reinterpret_cast<uint32_t *>(census), [&](uint32_t *table, int64_t row) {
        const int64_t length = pattern_row_length(&s.source.pattern, row);
        atomicAdd(table + length_class(length), 1U);
        atomicAdd(table + LENGTH_CLASSES + length_class(length), uint32_t(length));
        if (row * SLICE_LANES >= s.count)
            return;
        const slice_census one = census_of_slice(&s.source.pattern, row * SLICE_LANES);
        own = {longer_of(own.longest, one.longest), own.padded + one.padded, own.idle + one.idle};
    });
    add_to_total(reinterpret_cast<Wide *>(&census->padded), own.padded);
    add_to_total(reinterpret_cast<Wide *>(&census->idle), own.idle);
    for (int level = 0; level < MAX_SPLIT; level++)
        own.longest =
            longer_of(own.longest, from_lane(Wide(own.longest), lane_number() ^ 1 << level));
    if (lane_number() == 0 && own.longest)
        atomicMax(reinterpret_cast<Wide *>(&census->longest), Wide(own.longest));
}

DEVICE void run_probes(const setup &s, int64_t n)
{
    __shared__ probe_room room;
    run_probe(s.sample.findings, &s.source.pattern, int(n), size_t(s.source.value_size), &room);
}

/* ---- Hot columns ---- */

DEVICE void count_uses(const setup &s, int64_t n)
{
    const int64_t entries = pattern_entries(&s.source.pattern);
    const int64_t k =
        sampled_run(entries, n / SAMPLED_RUN, s.count / SAMPLED_RUN) + n % SAMPLED_RUN;
    if (k < entries)
        atomicAdd(s.sample.uses + uint32_t(s.source.pattern.columns[k]) % s.sample.counters, 1U);
}

DEVICE uint32_t uses_of(const setup &s, int64_t column)
{
    return uint32_t(min64(s.sample.uses[column], MOST_USES));
}

DEVICE void count_columns(const setup &s, int64_t)
{
    count_in_table<MOST_USES + 1>(s, s.sample.columns_with, [&](uint32_t *table, int64_t column) {
        atomicAdd(table + uses_of(s, column), 1U);
    });
}

DEVICE void mark_hot(const setup &s, int64_t column)
{
    s.numbers[column] =
        pair_of(uses_of(s, column) > s.hot.least_uses, uses_of(s, column) == s.hot.least_uses);
}

/* The aliases may take the place of the uses. */
DEVICE void number_hot(const setup &s, int64_t column)
{
    const uint32_t uses = uses_of(s, column), ties = low_of(s.numbers[column]);
    const int32_t n = int32_t(high_of(s.numbers[column]) + min64(ties, s.hot.ties));
    const bool is_hot = uses > s.hot.least_uses || (uses == s.hot.least_uses && ties < s.hot.ties);
    s.hot.aliases[column] = is_hot ? ~n : int32_t(column);
    if (is_hot)
        s.hot.columns[n] = int32_t(column);
}

#endif
