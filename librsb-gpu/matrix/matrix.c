#include "matrix/matrix.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "machine/team.h"
#include "matrix/remote.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *const symmetry_names[SYMMETRY_SKEW + 1] = {"general", "symmetric", "hermitian",
                                                       "skew-symmetric"};

rsbg_type type_among(unsigned allowed, bool imaginary)
{
    static const rsbg_type by_preference[TYPE_COUNT] = {RSBG_DOUBLE, RSBG_FLOAT,
                                                        RSBG_DOUBLE_COMPLEX, RSBG_FLOAT_COMPLEX};
    int rank = imaginary ? 2 : 0;
    while (allowed && !(allowed >> by_preference[rank] & 1))
        rank = (rank + 1) % TYPE_COUNT;
    return by_preference[rank];
}

rsbg_status pattern_create(struct pattern *pattern, int32_t rows, int32_t cols, int64_t entries,
                           rsbg_error *error)
{
    *pattern = (struct pattern){rows, cols, allocate_to_fill((int64_t)rows + 1, sizeof(int64_t)),
                                allocate_to_fill(entries, sizeof(int32_t))};
    if (!pattern->row_start || !pattern->columns) {
        pattern_destroy(pattern);
        return OUT_OF_MEMORY(error, "a matrix's indices");
    }
    pattern->row_start[0] = 0;
    pattern->row_start[rows] = entries;
    return RSBG_OK;
}

void pattern_destroy(struct pattern *pattern)
{
    free(pattern->row_start);
    free(pattern->columns);
    *pattern = (struct pattern){0};
}

/* It frees the arrays even if it fails. */
static struct holding *holding_of(void *first, void *second)
{
    struct holding *holding = allocate(1, sizeof *holding);
    if (holding)
        *holding = (struct holding){1, {first, second}};
    else
        free(first), free(second);
    return holding;
}

static struct holding *hold(struct holding *holding)
{
    if (holding)
        holding->holders++;
    return holding;
}

static void let_go(struct holding *holding)
{
    if (!holding || --holding->holders > 0)
        return;
    free(holding->arrays[0]);
    free(holding->arrays[1]);
    free(holding);
}

rsbg_status matrix_around(rsbg_matrix **out, struct pattern pattern, bool lent, rsbg_type type,
                          int threads, rsbg_error *error)
{
    struct holding *held = holding_of(pattern.row_start, lent ? NULL : pattern.columns);
    if (!(*out = held ? allocate(1, sizeof **out) : NULL)) {
        let_go(held);
        return OUT_OF_MEMORY(error, "a matrix");
    }
    **out = (rsbg_matrix){pattern, type, .held_pattern = held, .threads = threads};
    return RSBG_OK;
}

rsbg_status matrix_own_values(rsbg_matrix *matrix, bool keep, rsbg_error *error)
{
    if (matrix->held_values && matrix->held_values->holders == 1)
        return RSBG_OK;
    const int64_t entries = pattern_entries(&matrix->pattern);
    void *values = allocate_to_fill(entries, type_size(matrix->type));
    struct holding *held = values ? holding_of(values, NULL) : NULL;
    if (!held)
        return OUT_OF_MEMORY(error, "a matrix's values");
    if (keep && entries)
        memcpy(values, matrix->values, (size_t)entries * type_size(matrix->type));
    matrix_borrow_values(matrix, values);
    matrix->held_values = held;
    return RSBG_OK;
}

void matrix_borrow_values(rsbg_matrix *matrix, const void *values)
{
    let_go(matrix->held_values);
    matrix->held_values = NULL;
    matrix->values = (void *)values;
}

rsbg_matrix *matrix_snapshot(const rsbg_matrix *matrix)
{
    rsbg_matrix *snapshot = allocate(1, sizeof *snapshot);
    if (snapshot)
        *snapshot = (rsbg_matrix){matrix->pattern,
                                  matrix->type,
                                  matrix->symmetry,
                                  matrix->values,
                                  hold(matrix->held_pattern),
                                  hold(matrix->held_values),
                                  .pattern_hash = matrix->pattern_hash,
                                  .threads = matrix->threads,
                                  .declared = matrix->declared};
    return snapshot;
}

enum { HASHED_CHUNK = 1 << 20 };

struct hashing {
    const char *array;
    int64_t bytes;
    uint64_t seed;
};

static uint64_t hash_chunks(const void *context, int64_t begin, int64_t end)
{
    const struct hashing *h = context;
    uint64_t hash = 0;
    for (int64_t at = begin * HASHED_CHUNK; at < end * HASHED_CHUNK; at += HASHED_CHUNK)
        hash += hash_bytes(h->array + at, (size_t)min64(HASHED_CHUNK, h->bytes - at),
                           h->seed + (uint64_t)at);
    return hash;
}

/* The sum of the hashes of fixed chunks, each seeded by its place: threads do not change it. */
static uint64_t hash_array(const void *array, int64_t bytes, uint64_t seed, int threads)
{
    return seed + team_sum(threads, divide_up(bytes, HASHED_CHUNK), hash_chunks,
                           &(struct hashing){array, bytes, seed});
}

/* Caches of measurements know a matrix by it, so it cannot change. */
uint64_t matrix_hash(const rsbg_matrix *matrix)
{
    const struct pattern *pattern = &matrix->pattern;
    if (matrix->pattern_hash)
        return matrix->pattern_hash;
    uint64_t hash = (uint64_t)pattern->rows << 32 | (uint64_t)pattern->cols;
    hash = hash_array(pattern->row_start, (int64_t)sizeof(int64_t) * pattern->rows, hash,
                      matrix->threads);
    hash = hash_array(pattern->columns, (int64_t)sizeof(int32_t) * pattern_entries(pattern), hash,
                      matrix->threads);
    ((rsbg_matrix *)matrix)->pattern_hash = hash;
    return hash;
}

void assembly_destroy(struct assembly *assembly)
{
    free(assembly->twin.array);
    free(assembly->first.array);
    free(assembly->source.array);
    *assembly = (struct assembly){0};
}

void matrix_note(const rsbg_matrix *matrix, struct note *note)
{
    note->next = matrix->notes;
    while (!atomic_compare_exchange_weak(&((rsbg_matrix *)matrix)->notes, &note->next, note))
        continue;
}

void matrix_destroy(rsbg_matrix *matrix)
{
    if (!matrix)
        return;
    let_go(matrix->held_pattern);
    let_go(matrix->held_values);
    assembly_destroy(&matrix->assembly);
    if (matrix->remote)
        matrix->remote->methods->destroy(matrix->remote);
    for (struct note *note = matrix->notes, *next; note; note = next) {
        next = note->next;
        free(note);
    }
    free(matrix);
}

int64_t matrix_csr_bytes(const rsbg_matrix *matrix)
{
    int64_t index = sizeof(int32_t), value = (int64_t)type_size(matrix->type);
    return (index + value) * pattern_entries(&matrix->pattern) +
           index * ((int64_t)matrix->pattern.rows + 1);
}
