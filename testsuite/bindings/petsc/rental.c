/* When the plug-in buys, on made-up timings. PETSc's product takes a second. */
#include "rental.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS /* sic. What cmocka 2 prefers, cmocka 1 lacks */
#include <cmocka.h>

enum { NEVER = -1, LIMIT = 10000 };

/* The products that go to PETSc before `wants`, with new values after each `period` of them. */
static int rent_until(struct rental *rental, bool (*wants)(const struct rental *), int period)
{
    for (int products = 0; products < LIMIT; products++) {
        if (products && products % period == 0)
            rental_note_change(rental);
        if (wants(rental))
            return products;
        rental_note_petsc_product(rental, 1);
    }
    return NEVER;
}

static struct rental priced(void)
{
    return (struct rental){.prices = {.plan = 20.1, .update = 4}};
}

/* The verdict on a plan whose products take `seconds`, but for two that are interrupted. */
static bool passes_trial(struct rental *rental, double seconds)
{
    rent_until(rental, rental_wants_plan, LIMIT);
    for (int i = 1; i < TIMED_PRODUCTS; i++)
        assert_true(rental_note_planned_product(rental, i <= 2 ? 100 : seconds));
    return rental_note_planned_product(rental, seconds);
}

static void the_first_price_is_in_products(void **state)
{
    struct rental slow = {0}, quick = {0};
    (void)state;
    assert_int_equal(rent_until(&slow, rental_wants_plan, LIMIT), 46);
    while (!rental_wants_plan(&quick))
        rental_note_petsc_product(&quick, 1e-5);
    assert_in_range(quick.petsc.count, 640, 650);
}

static void a_plan_is_bought_when_it_would_have_paid(void **state)
{
    struct rental steady = priced(), changing = priced();
    (void)state;
    assert_int_equal(rent_until(&steady, rental_wants_plan, LIMIT), 61);
    assert_int_equal(rent_until(&changing, rental_wants_plan, 30), 85); /* 85/3 - 2*4 > 20.1 */
}

static void restless_values_get_no_plan_until_they_settle(void **state)
{
    struct rental rental = priced();
    (void)state;
    assert_int_equal(rent_until(&rental, rental_wants_plan, 10), NEVER);
    rental_note_change(&rental);
    assert_int_equal(rent_until(&rental, rental_wants_plan, LIMIT), 61);
}

static void a_plan_that_is_no_faster_is_refused_for_long(void **state)
{
    struct rental faster = priced(), level = priced();
    (void)state;
    assert_true(passes_trial(&faster, 0.9));
    assert_false(passes_trial(&level, 0.99));
    rental_refuse(&level);
    assert_int_equal(rent_until(&level, rental_wants_plan, LIMIT), 322);
}

static void an_update_is_bought_for_values_that_last(void **state)
{
    struct rental rental = priced();
    (void)state;
    assert_true(passes_trial(&rental, 0.5));
    rental_note_change(&rental);
    rental_note_change(&rental); /* the same change, seen through the owner */
    assert_true(rental_wants_update(&rental));
    assert_true(rental_note_planned_product(&rental, 0.5));
    rental_note_change(&rental);
    assert_int_equal(rent_until(&rental, rental_wants_update, 5), NEVER);
    rental_note_change(&rental);
    assert_int_equal(rent_until(&rental, rental_wants_update, LIMIT), 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_price_is_in_products),
        cmocka_unit_test(a_plan_is_bought_when_it_would_have_paid),
        cmocka_unit_test(restless_values_get_no_plan_until_they_settle),
        cmocka_unit_test(a_plan_that_is_no_faster_is_refused_for_long),
        cmocka_unit_test(an_update_is_bought_for_values_that_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
