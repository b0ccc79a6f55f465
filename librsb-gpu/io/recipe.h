/* Recipes as text: "mesh:rows=9000,block=3,seed=7". */
#ifndef RSBG_IO_RECIPE_H
#define RSBG_IO_RECIPE_H

#include "generate/generate.h"

/* `types` has a bit for each type that will do, as in the options. */
rsbg_status recipe_parse(struct recipe *recipe, const char *text, unsigned types,
                         rsbg_error *error);

/* About what its matrix takes. */
double recipe_bytes(const struct recipe *recipe);

#endif
