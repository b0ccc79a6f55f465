/* A scenario runs twice. With plain PETSc each check records products; with the binding it must
 * find the same ones, and find that plans made them. */
#ifndef RSBG_TESTSUITE_PETSC_TWINS_H
#define RSBG_TESTSUITE_PETSC_TWINS_H

#include <rsb-gpu-petsc.h>

#include <stdbool.h>

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "not " #condition)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { N = 144, FAR = 12, MOST_IN_A_ROW = 10 };

enum way { PLAIN, WRAPPER, PLUGIN };

struct scenario {
    const char *name;
    PetscErrorCode (*run)(Mat); /* is given a matrix of create(FAR) that has been checked */
};

struct scenarios {
    const struct scenario *items;
    size_t count;
};

#define SCENARIO(function)                                                                         \
    {                                                                                              \
        .name = #function, .run = (function)                                                       \
    }

extern const struct scenarios value_scenarios, pattern_scenarios, reuse_scenarios;

/* ---- matrices.c ---- */

/* A rank's rows, with global columns. */
struct rows {
    PetscInt first, count, start[N + 1], row[N * MOST_IN_A_ROW], columns[N * MOST_IN_A_ROW];
    PetscScalar values[N * MOST_IN_A_ROW];
};

/* Whether matrices are symmetric with five diagonals, or made of unsymmetric 2 x 2 blocks, for
 * which PETSc has its inode routines. */
extern bool blocked;

int ranks(void);
/* N x N, with entries at 0, 1 and `far` from the diagonal, times `factor`. */
void make_rows(struct rows *rows, PetscInt far, PetscScalar factor);
PetscErrorCode create_empty(Mat *a, PetscInt cols);
PetscErrorCode preallocate(Mat a);
PetscErrorCode fill(Mat a, PetscInt far, PetscScalar factor);
PetscErrorCode create(Mat *a, PetscInt far);
PetscErrorCode assemble(Mat a);
/* Changes one old entry on each rank, which no sample of the values is likely to notice. */
PetscErrorCode nudge(Mat a);
/* Gives it local numbers and a stencil, both the same as the global numbers. */
PetscErrorCode map_to_itself(Mat a);
/* Values that differ, between 1 and 2. */
PetscErrorCode create_vectors(Mat a, Vec *right, Vec *left);
/* The diagonal block and the other one, which is NULL in a sequential matrix. */
PetscErrorCode get_blocks(Mat a, Mat *diagonal, Mat *other);

/* ---- twins.c ---- */

extern enum way current_way;

PetscErrorCode run_twice(const struct scenario *scenario, enum way way);
/* Compares all four products, which must have run on plans. */
PetscErrorCode check(Mat a);
/* The same, and they must differ from those of the check before. */
PetscErrorCode check_changed(Mat a);
/* As check_changed, but the diagonal block must have been left to PETSc. */
PetscErrorCode check_left_to_petsc(Mat a);
/* Wraps a matrix if that is the way, and checks it. */
PetscErrorCode take(Mat a);
/* Compares a vector, or a number. */
PetscErrorCode check_vector(Vec y);
PetscErrorCode check_number(PetscInt number);

/* ---- interface.c ---- */

PetscErrorCode test_interface(void);

#endif
