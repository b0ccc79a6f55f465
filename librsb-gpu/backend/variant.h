/* The CPU's variants, and their names: a format or "mixed", then -sym, -stored or -packed. */
#ifndef RSBG_BACKEND_VARIANT_H
#define RSBG_BACKEND_VARIANT_H

#include "rsb/rsb.h"

/* What is stored, whatever the format. */
struct storage {
    bool triangle, transposed, packed;
};

struct variant {
    struct format format; /* unless mixed */
    bool mixed;           /* each leaf chooses */
    struct storage storage;
};

void variant_name(char name[NAME_SIZE], struct variant variant);

/* False if no variant has this name, or if the matrix cannot be stored so. */
bool variant_parse(struct variant *variant, const char *name, const rsbg_matrix *matrix);

#endif
