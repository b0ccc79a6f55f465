#include "rental.h"

#include <stdlib.h>
#include <string.h>

/* The share of PETSc's time that an untried plan is taken to save. If the price is right, it is
 * also what a block's products lose in a program that ends just as it has bought. */
static const double HOPED_SAVING = 1.0 / 3;
/* The share of the rent that may go on a second try, which is likely to bring nothing. */
static const double STAKE = 1.0 / 16;
/* A plan is dropped unless it saves this share: less is within the noise of a trial. */
static const double LEAST_SAVING = 0.02;
/* What a plan and an update are taken to cost until one has been timed: so many of PETSc's
 * products, and for a plan some seconds besides. */
static const double PLAN_PRODUCTS = 15, PLAN_SECONDS = 2e-3, UPDATE_PRODUCTS = 3;

static void record(struct timings *timings, double seconds)
{
    timings->latest[timings->count++ % TIMED_PRODUCTS] = seconds;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The mean without the slowest quarter, which page faults and other processes may have hit. */
static double typical(const struct timings *timings)
{
    enum { KEPT = TIMED_PRODUCTS * 3 / 4 };
    double sorted[TIMED_PRODUCTS], sum = 0;
    memcpy(sorted, timings->latest, sizeof sorted);
    qsort(sorted, TIMED_PRODUCTS, sizeof *sorted, ascending);
    for (int i = 0; i < KEPT; i++)
        sum += sorted[i];
    return sum / KEPT;
}

void rental_note_change(struct rental *rental)
{
    if (!rental->uses)
        return;
    rental->changes++;
    rental->previous_uses = rental->uses;
    rental->uses = 0;
    rental->rent_of_values = 0;
}

void rental_note_petsc_product(struct rental *rental, double seconds)
{
    record(&rental->petsc, seconds);
    if (rental->prices.plan == 0 && rental->petsc.count >= TIMED_PRODUCTS) {
        const double product = typical(&rental->petsc);
        rental->prices =
            (struct prices){PLAN_SECONDS + PLAN_PRODUCTS * product, UPDATE_PRODUCTS * product};
    }
    rental->rent += seconds;
    rental->rent_of_values += seconds;
    rental->uses++;
}

bool rental_note_planned_product(struct rental *rental, double seconds)
{
    rental->uses++;
    record(&rental->planned, seconds);
    if (rental->planned.count != TIMED_PRODUCTS)
        return true;
    double petsc = typical(&rental->petsc);
    rental->saving = petsc - typical(&rental->planned);
    return rental->saving > LEAST_SAVING * petsc;
}

void rental_refuse(struct rental *rental)
{
    *rental = (struct rental){.prices = rental->prices, .petsc = rental->petsc, .refused = true};
}

/* A plan made at the start would have needed an update for each change; one made for these values
 * would have needed none. */
bool rental_wants_plan(const struct rental *rental)
{
    double share = rental->refused ? STAKE : HOPED_SAVING, price = rental->prices.plan;
    double updates = (double)rental->changes * rental->prices.update;
    return price > 0 &&
           (share * rental->rent - updates >= price || share * rental->rent_of_values >= price);
}

/* New values are taken to last as long as the old ones did, or as they already have. */
bool rental_wants_update(const struct rental *rental)
{
    double saving = rental->saving > 0 ? rental->saving : HOPED_SAVING * typical(&rental->petsc);
    int64_t uses = rental->uses > rental->previous_uses ? rental->uses : rental->previous_uses;
    return (double)uses * saving >= rental->prices.update;
}
