#include "model/grade.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/scalar.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>

static const struct {
    const char *name;
    size_t offset;
} fields[] = {{"products", offsetof(struct grade, products)},
              {"error", offsetof(struct grade, error)},
              {"share", offsetof(struct grade, share)},
              {"waiting", offsetof(struct grade, waiting)},
              {"insists", offsetof(struct grade, insists)}};

static const char *field_name(char name[NAME_SIZE], rsbg_type type, int field)
{
    snprintf(name, NAME_SIZE, "%s.grade.%s", type_names[type], fields[field].name);
    return name;
}

static double *field_of(struct grade *grade, int field)
{
    return (void *)((char *)grade + fields[field].offset);
}

struct grade grade_recall(const struct calibration *calibration, rsbg_type type)
{
    struct grade grade;
    char name[NAME_SIZE];
    for (int field = 0; field < COUNT_OF(fields); field++)
        *field_of(&grade, field) =
            calibration_constant(calibration, field_name(name, type, field), 0);
    return grade;
}

rsbg_status grade_note(struct grade grade, struct calibration *calibration, rsbg_type type,
                       rsbg_error *error)
{
    char name[NAME_SIZE];
    for (int field = 0; field < COUNT_OF(fields); field++)
        TRY(calibration_set_constant(calibration, field_name(name, type, field),
                                     *field_of(&grade, field), error));
    return RSBG_OK;
}

/* Steady competition slows the examination as it slowed the samples, and so escapes the error. */
static double shortfall(struct grade grade)
{
    return grade.products > 0 ? grade.error + grade.waiting : INFINITY;
}

/* -1 if it has no such curves. */
static int64_t trained_at(const struct calibration *calibration, rsbg_type type)
{
    char name[NAME_SIZE];
    const struct constant *graded =
        calibration_find_constant(calibration, field_name(name, type, 0));
    int64_t latest = -1;
    for (int64_t n = 0; n < calibration->curve_count; n++)
        if (calibration->curves[n].key.type == type)
            latest = max64(latest, calibration->curves[n].measured_at);
    return graded && latest >= 0 ? graded->measured_at : latest;
}

static enum winner winner_of(const struct calibration *own, const struct calibration *other,
                             rsbg_type type)
{
    const int64_t own_time = trained_at(own, type), other_time = trained_at(other, type);
    const bool own_is_later = own_time > other_time;
    const struct grade later = grade_recall(own_is_later ? own : other, type),
                       earlier = grade_recall(own_is_later ? other : own, type);
    if (own_time < 0 || other_time < 0 || later.insists > 0 ||
        shortfall(later) <= shortfall(earlier))
        return THE_LATER;
    return own_is_later ? THE_OTHER : ITS_OWN;
}

struct precedence precedence_by_grades(const struct calibration *own,
                                       const struct calibration *other)
{
    struct precedence precedence = {.machine = THE_LATER};
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        precedence.types[type] = winner_of(own, other, type);
        if (precedence.types[type] != THE_LATER)
            precedence.machine = precedence.types[type];
    }
    return precedence;
}
