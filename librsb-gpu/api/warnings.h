/* What a call goes on without, and so has to tell through the progress function. */
#ifndef RSBG_API_WARNINGS_H
#define RSBG_API_WARNINGS_H

#include <rsb-gpu.h>

/* Warns if the option `type` names any type but the matrix's. */
void warn_of_other_types(const rsbg_matrix *matrix, const rsbg_options *options);

/* The same before a prediction, and also if the profile, which may be NULL, was not found. */
void warn_before_predicting(const rsbg_matrix *matrix, const rsbg_profile *profile,
                            const rsbg_options *options);

#endif
