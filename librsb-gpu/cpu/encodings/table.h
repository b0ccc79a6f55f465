/* The CPU's encodings. Planning, training, `mixed` and the tests all walk this table; a row NAME
 * stands for NAME_encoding, which a file in this folder defines.
 *
 * A row OWN(NAME, body, form) also has kernels made for it, from multiply_BODY and multiply_many in
 * cpu/kernels/. The 64 shapes of blocks have a table of kernels to themselves. Where two encodings
 * cost the same, a leaf takes the earlier. */
#ifndef RSBG_CPU_ENCODINGS_TABLE_H
#define RSBG_CPU_ENCODINGS_TABLE_H

/* clang-format off */
#define CPU_ENCODINGS(OWN, OTHER)                      \
    OTHER(groups)                                      \
    OWN(slices,    strips, LISTS_ROWS | LISTS_COLUMNS) \
    OWN(ell,       strips, LISTS_COLUMNS)              \
    OWN(diagonals, strips, SKEWED)                     \
    OWN(coo,       coo,    SINGLE_STEPS)               \
    OWN(csr,       csr,    WHOLE_ROWS)               \
    OTHER(blocks)                                      \
    OTHER(mixed)
/* clang-format on */

#define IGNORED(...)

#endif
