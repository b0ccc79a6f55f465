/* Errors, and data that lives as long as a PETSc object. */
#ifndef RSBG_BINDINGS_PETSC_COMMON_H
#define RSBG_BINDINGS_PETSC_COMMON_H

#include "rsb-gpu-petsc.h"

#include <petsc/private/matimpl.h>
#include <stdbool.h>

/* Makes a PETSc error of a failed call, which is given `error` to write to. */
#define CALL(call, error)                                                                          \
    PetscCheck((call) == RSBG_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "librsb-gpu: %s", (error).message)

/* A container's destructor is given its data or, in later versions, the address of that pointer. */
#if PETSC_VERSION_LT(3, 23, 0)
#define PetscContainerSetCtxDestroy PetscContainerSetUserDestroy
#define CONTAINED(argument) (argument)
#else
#define CONTAINED(argument) (*(void **)(argument))
#endif

static inline PetscErrorCode attach(Mat matrix, const char *name, void *data,
                                    PetscErrorCode (*destroy)(void *))
{
    PetscContainer container;
    PetscFunctionBegin;
    PetscCall(PetscContainerCreate(PETSC_COMM_SELF, &container));
    PetscCall(PetscContainerSetPointer(container, data));
    PetscCall(PetscContainerSetCtxDestroy(container, destroy));
    PetscCall(PetscObjectCompose((PetscObject)matrix, name, (PetscObject)container));
    PetscCall(PetscContainerDestroy(&container));
    PetscFunctionReturn(0);
}

/* NULL if there is nothing: PETSc drops all when it rebuilds a matrix in place, as MatAXPY may. */
static inline PetscErrorCode find_attached(void **out, Mat matrix, const char *name)
{
    PetscObject container;
    PetscFunctionBegin;
    *out = NULL;
    PetscCall(PetscObjectQuery((PetscObject)matrix, name, &container));
    if (container)
        PetscCall(PetscContainerGetPointer((PetscContainer)container, out));
    PetscFunctionReturn(0);
}

#endif
