/* From a draft to a leaf, with its values, in its band's memory. */
#ifndef RSBG_CPU_RSB_STORE_H
#define RSBG_CPU_RSB_STORE_H

#include "codec/dictionary.h"
#include "cpu/rsb/rsb.h"

/* One thread's. Start the dictionary at zero. */
struct storekeeper {
    const struct layout *layout;
    const rsbg_matrix *matrix;
    struct band *band;
    struct dictionary dictionary;
};

/* Appends a leaf, of which the caller has set `mirrored` and `entries`. The draft's sources are
 * entries of the matrix. False if memory ran out. */
bool store_leaf(struct leaves *leaves, struct storekeeper *keeper, struct stored_leaf stored,
                const struct draft *draft);

#endif
