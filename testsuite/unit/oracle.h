/* Random matrices of small whole numbers, whose products are exact in every type, and a check of
 * an engine against the naive product of their triplets. */
#ifndef RSBG_TESTSUITE_ORACLE_H
#define RSBG_TESTSUITE_ORACLE_H

#include "method/engine.h"

enum texture {
    TEXTURE_SCATTERED, /* with empty rows */
    TEXTURE_NODES,     /* groups of one to four like rows and columns */
    TEXTURE_DIAGONALS, /* with holes */
    TEXTURE_ARROW,     /* a few very long rows and columns */
    TEXTURE_COUNT
};

enum palette {
    PALETTE_FEW,
    PALETTE_ONES,          /* but where triplets coincide */
    PALETTE_WILD_DIAGONAL, /* and ones elsewhere */
    PALETTE_PATCHY,        /* few in the first rows; in the last, many, and doubles are no floats */
    PALETTE_COUNT
};

struct oracle {
    rsbg_type type;
    enum symmetry symmetry; /* other than general: these are the lower triangle */
    int32_t rows, cols;
    enum palette palette;
    int64_t count;
    int32_t *row, *col;
    void *values;
    rsbg_matrix *matrix;
};

/* Set the first five fields; about `per_row` entries are drawn for each row. */
void oracle_draw(struct oracle *oracle, enum texture texture, int per_row, uint64_t seed);

/* New values, in the triplets and in their matrix. */
void oracle_redraw_values(struct oracle *oracle, uint64_t seed);

void oracle_destroy(struct oracle *oracle);

/* Runs `product`, of which x, y and their leading dimensions are filled in here. Both arrays touch
 * an unreadable page: after their end for an even seed, before their start for an odd one. */
bool oracle_agrees(const struct oracle *oracle, struct engine *engine, struct product product,
                   uint64_t seed);

#endif
