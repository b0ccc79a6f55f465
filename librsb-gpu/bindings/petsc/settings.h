/* What PETSc's options database says about a matrix, shared by counting references. */
#ifndef RSBG_BINDINGS_PETSC_SETTINGS_H
#define RSBG_BINDINGS_PETSC_SETTINGS_H

#include "common.h"

struct settings {
    rsbg_options *options;
    rsbg_profile *profile; /* NULL until settings_load_profile */
    char *profile_path;    /* NULL for the default file */
    PetscBool3 at_once;
    int references;
};

/* Reads the options under the matrix's prefix anew, loads the profile, and gives both to it. */
PetscErrorCode settings_read(struct settings **out, Mat matrix);
/* Those that the matrix was given. If it has none, a wrapped matrix reads them, and any other
 * shares them with all of its prefix. The matrix holds the reference. */
PetscErrorCode settings_of(struct settings **out, Mat matrix, bool wrapped);
PetscErrorCode settings_pass_on(Mat matrix, Mat copy);
PetscErrorCode settings_load_profile(struct settings *settings);
struct settings *settings_retain(struct settings *settings);
PetscErrorCode settings_release(struct settings *settings);

#endif
