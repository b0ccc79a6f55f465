/* twins -way wrapper, or twins -way plugin -dll_append LIBRARY; -only NAME runs one scenario. */
#include "twins.h"

#include <string.h>

enum { PRODUCTS = 6, MOST_RESULTS = 100000 };

enum way current_way;

static struct {
    PetscScalar results[MOST_RESULTS];
    PetscInt recorded, compared;
} tape;

static PetscErrorCode check_result(PetscScalar result)
{
    if (current_way == PLAIN) {
        EXPECT(tape.recorded < MOST_RESULTS);
        tape.results[tape.recorded++] = result;
        return 0;
    }
    EXPECT(tape.compared < tape.recorded);
    PetscScalar right = tape.results[tape.compared++];
    PetscReal tolerance = 1e4 * PETSC_MACHINE_EPSILON * (1 + PetscAbsScalar(right));
    PetscCheck(PetscAbsScalar(result - right) <= tolerance, PETSC_COMM_SELF, PETSC_ERR_PLIB,
               "%g where %g is right", (double)PetscRealPart(result), (double)PetscRealPart(right));
    return 0;
}

PetscErrorCode check_number(PetscInt number)
{
    return check_result((PetscReal)number);
}

PetscErrorCode check_vector(Vec y)
{
    const PetscScalar *values;
    PetscInt length;
    PetscCall(VecGetLocalSize(y, &length));
    PetscCall(VecGetArrayRead(y, &values));
    for (PetscInt i = 0; i < length; i++)
        PetscCall(check_result(values[i]));
    return VecRestoreArrayRead(y, &values);
}

/* The norm of the latest check's first product. */
static PetscReal latest_norm;

static PetscErrorCode check_one_direction(Mat a, Vec x, Vec addend, bool transposed)
{
    PetscErrorCode (*add)(Mat, Vec, Vec, Vec) = transposed ? MatMultTransposeAdd : MatMultAdd;
    Vec y;
    PetscCall(VecDuplicate(addend, &y));
    PetscCall(VecSet(y, 99));
    PetscCall((transposed ? MatMultTranspose : MatMult)(a, x, y));
    PetscCall(check_vector(y));
    if (!transposed)
        PetscCall(VecNorm(y, NORM_2, &latest_norm));
    PetscCall(add(a, x, addend, y));
    PetscCall(check_vector(y));
    PetscCall(add(a, x, y, y));
    PetscCall(check_vector(y));
    return VecDestroy(&y);
}

static PetscErrorCode check_products(Mat a, PetscInt64 *planned)
{
    PetscInt64 before, all;
    Vec right, left;
    PetscCall(rsbg_petsc_count_products(a, &before, &all));
    PetscCall(create_vectors(a, &right, &left));
    PetscCall(check_one_direction(a, right, left, false));
    PetscCall(check_one_direction(a, left, right, true));
    PetscCall(rsbg_petsc_count_products(a, planned, &all));
    *planned -= before;
    EXPECT(current_way != PLAIN || all == 0);
    PetscCall(VecDestroy(&right));
    return VecDestroy(&left);
}

static PetscErrorCode check_all_but(Mat a, int blocks_left_to_petsc)
{
    PetscInt64 planned, expected = 0;
    Mat blocks[2];
    PetscCall(check_products(a, &planned));
    PetscCall(get_blocks(a, &blocks[0], &blocks[1]));
    for (int i = blocks_left_to_petsc; i < 2 && blocks[i] && current_way != PLAIN; i++) {
        MatInfo info;
        PetscCall(MatGetInfo(blocks[i], MAT_LOCAL, &info));
        expected += info.nz_used > 0 ? PRODUCTS : 0;
    }
    PetscCheck(planned == expected, PETSC_COMM_SELF, PETSC_ERR_PLIB,
               "%d products ran on plans, and not %d", (int)planned, (int)expected);
    return 0;
}

static PetscErrorCode check_changed_all_but(Mat a, int blocks_left_to_petsc)
{
    PetscReal before = latest_norm;
    PetscCall(check_all_but(a, blocks_left_to_petsc));
    EXPECT(PetscAbsReal(latest_norm - before) > 10 * PETSC_SMALL);
    return 0;
}

PetscErrorCode check(Mat a)
{
    return check_all_but(a, 0);
}

PetscErrorCode check_changed(Mat a)
{
    return check_changed_all_but(a, 0);
}

PetscErrorCode check_left_to_petsc(Mat a)
{
    return check_changed_all_but(a, 1);
}

PetscErrorCode take(Mat a)
{
    if (current_way == WRAPPER)
        PetscCall(rsbg_petsc_wrap(a));
    return check(a);
}

static PetscErrorCode run_once(const struct scenario *scenario, enum way way)
{
    Mat a;
    current_way = way;
    if (way == PLUGIN)
        PetscCall(PetscOptionsSetValue(NULL, "-mat_seqaij_type", "seqaijrsb"));
    PetscCall(create(&a, FAR));
    PetscCall(take(a));
    PetscCall(scenario->run(a));
    PetscCall(MatDestroy(&a));
    return PetscOptionsClearValue(NULL, "-mat_seqaij_type");
}

PetscErrorCode run_twice(const struct scenario *scenario, enum way way)
{
    tape.recorded = tape.compared = 0;
    PetscCall(run_once(scenario, PLAIN));
    PetscCall(run_once(scenario, way));
    EXPECT(tape.compared == tape.recorded);
    return 0;
}

static PetscErrorCode run_all(const struct scenarios *scenarios, enum way way, const char *only)
{
    for (size_t i = 0; i < scenarios->count; i++) {
        const struct scenario *scenario = &scenarios->items[i];
        if (only[0] && strcmp(only, scenario->name) != 0)
            continue;
        PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s\n", scenario->name));
        for (int shape = 0; shape < 2; shape++) {
            blocked = shape;
            PetscCall(run_twice(scenario, way));
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const char *const ways[] = {"wrapper", "plugin"};
    char only[64] = "";
    PetscInt index = 0;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetEList(NULL, NULL, "-way", ways, 2, &index, NULL));
    PetscCall(PetscOptionsGetString(NULL, NULL, "-only", only, sizeof only, NULL));
    enum way way = index ? PLUGIN : WRAPPER;
    if (way == PLUGIN)
        PetscCall(PetscOptionsSetValue(NULL, "-rsbg_at_once", NULL));
    PetscCall(run_all(&value_scenarios, way, only));
    PetscCall(run_all(&pattern_scenarios, way, only));
    PetscCall(run_all(&reuse_scenarios, way, only));
    if (way == WRAPPER && !only[0])
        PetscCall(test_interface());
    return PetscFinalize();
}
