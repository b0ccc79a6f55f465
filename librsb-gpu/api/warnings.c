#include "api/warnings.h"

#include "base/options.h"
#include "base/scalar.h"
#include "matrix/matrix.h"
#include "store/profile.h"

void warn_of_other_types(const rsbg_matrix *matrix, const rsbg_options *options)
{
    const char *type = type_names[matrix->type];
    if (__builtin_popcount(options->types) > 1)
        progress_warn(options, "only training takes several types; the matrix is %s", type);
    else if (options->types & ~(1U << matrix->type))
        progress_warn(options, "the option type is %s, but the matrix is %s, and is not converted",
                      type_names[__builtin_ctz(options->types)], type);
}

void warn_before_predicting(const rsbg_matrix *matrix, const rsbg_profile *profile,
                            const rsbg_options *options)
{
    warn_of_other_types(matrix, options);
    if (profile && profile_warning(profile))
        progress_warn(options, "%s", profile_warning(profile));
}
