/* When a plan pays, as the ski-rental problem: PETSc's products are the rent, and a plan, or new
 * values for it, is bought once it would have saved its price. All times are in seconds. */
#ifndef RSBG_BINDINGS_PETSC_RENTAL_H
#define RSBG_BINDINGS_PETSC_RENTAL_H

#include <stdbool.h>
#include <stdint.h>

enum { TIMED_PRODUCTS = 16 };

struct timings {
    double latest[TIMED_PRODUCTS];
    int64_t count;
};

struct prices {
    double plan, update;
};

/* The history of one pattern. All zeros is the start. */
struct rental {
    struct prices prices;          /* zeros until products have been timed */
    struct timings petsc, planned; /* `planned` holds the trial of a new plan */
    double saving;                 /* of one product, once a plan has passed its trial */
    double rent, rent_of_values;   /* since the start or a refusal; since the values changed */
    int64_t changes;               /* of the values, while `rent` was paid */
    int64_t uses, previous_uses;   /* products with these values, and with those before */
    bool refused;                  /* a plan has failed, or was no faster */
};

void rental_note_change(struct rental *rental);
void rental_note_petsc_product(struct rental *rental, double seconds);
/* False if this product ends the plan's trial, and PETSc was as fast. */
bool rental_note_planned_product(struct rental *rental, double seconds);
void rental_refuse(struct rental *rental);

bool rental_wants_plan(const struct rental *rental);
bool rental_wants_update(const struct rental *rental);

#endif
