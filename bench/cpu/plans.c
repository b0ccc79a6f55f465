/* Our own contenders. */
#include "contenders.h"
#include "support.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct planned {
    rsbg_matrix *matrix; /* kept only for updates */
    rsbg_plan *plan;
    const void *new_values;
};

struct recipe {
    const rsbg_profile *profile;
    rsbg_options *options;
    const struct csr *arrays;
    const void *values; /* to plan with */
    unsigned flags;
};

static void set_options(rsbg_options *options, const char *words)
{
    char *copy = new_array((int64_t)strlen(words) + 1, 1), *rest = copy;
    memcpy(copy, words, strlen(words) + 1);
    for (char *value; (value = strtok_r(rest, " ", &rest));) {
        const char *key = strsep(&value, "=");
        rsbg_error error;
        require(rsbg_options_set(options, key, value ? value : "", &error), &error);
    }
    free(copy);
}

static rsbg_options *options_for(const struct task *task, const char *common, const char *own)
{
    static const char *const op_names[] = {"plain", "transposed", "conjugate"};
    char from_task[NAME_SIZE];
    snprintf(from_task, sizeof from_task, "op=%s vectors=%d", op_names[task->op], task->vectors);
    rsbg_options *options;
    rsbg_error error;
    require(rsbg_options_create(&options, &error), &error);
    set_options(options, from_task);
    snprintf(from_task, sizeof from_task, "calls=%d", task->calls);
    set_options(options, task->calls ? from_task : "");
    set_options(options, common);
    set_options(options, own);
    return options;
}

static bool multiply(void *state, const struct task *task)
{
    rsbg_plan *plan = ((struct planned *)state)->plan;
    rsbg_error error;
    require(task->vectors == 1
                ? rsbg_spmv(plan, task->op, &task->one, task->x, &task->zero, task->y, &error)
                : rsbg_spmm(plan, task->op, task->order, task->vectors, &task->one, task->x,
                            task->ldx, &task->zero, task->y, task->ldy, &error),
            &error);
    return true;
}

static bool update(void *state, __attribute__((unused)) const struct task *task)
{
    struct planned *planned = state;
    rsbg_error error;
    require(rsbg_matrix_set_values(planned->matrix, planned->new_values, &error), &error);
    require(rsbg_plan_update(planned->plan, planned->matrix, &error), &error);
    return true;
}

static void destroy(void *state)
{
    struct planned *planned = state;
    rsbg_matrix_free(planned->matrix);
    rsbg_plan_free(planned->plan);
    free(planned);
}

static void describe(struct contender *contender)
{
    const rsbg_plan *plan = ((struct planned *)contender->state)->plan;
    rsbg_record *record;
    rsbg_error error;
    require(rsbg_plan_describe(&record, plan, &error), &error);
    snprintf(contender->variant, sizeof contender->variant, "%s", rsbg_record_text(record, "name"));
    contender->threads = (int)rsbg_record_number(record, "threads");
    contender->bytes = rsbg_record_number(record, "bytes");
    contender->predicted_seconds = rsbg_record_number(record, "predicted_seconds");
    rsbg_record_free(record);
}

static bool create(struct contender *contender, __attribute__((unused)) const struct task *task)
{
    const struct recipe *recipe = contender->recipe;
    const struct csr *a = recipe->arrays;
    struct planned *planned = contender->state = new_object(sizeof *planned);
    rsbg_error error;
    planned->new_values = a->values;
    require(rsbg_matrix_from_arrays(&planned->matrix, RSBG_CSR, a->type, a->rows, a->cols,
                                    csr_entries(a), a->start, a->columns, recipe->values,
                                    recipe->flags, recipe->options, &error),
            &error);
    if (rsbg_plan_create(&planned->plan, planned->matrix, recipe->profile, recipe->options, &error))
        warnx("%s: %s", contender->name, error.message);
    if (contender->role != ROLE_UPDATE) {
        rsbg_matrix_free(planned->matrix);
        planned->matrix = NULL;
    }
    return planned->plan;
}

static const struct csr *arrays_for(const struct race *race, const struct planning *planning)
{
    return planning->copies ? &race->task->stored : &race->task->whole;
}

static void enter(struct race *race, struct contender contender, const struct planning *planning,
                  const char *own_options, const void *values)
{
    const struct task *task = race->task;
    const bool undeclared = strcmp(own_options, "undeclared") == 0;
    const struct recipe recipe = {
        planning->profile, options_for(task, planning->options, undeclared ? "" : own_options),
        undeclared ? &task->whole : arrays_for(race, planning),
        undeclared ? task->whole.values : values,
        (undeclared ? 0 : task->symmetry) | (planning->copies ? 0 : RSBG_BORROW)};
    contender.rounds =
        strstr(planning->options, "storage=float") || strstr(own_options, "storage=float");
    contender.recipe = &recipe;
    contender.create = create;
    contender.destroy = destroy;
    contender.describe = describe;
    race_enter(race, contender);
    rsbg_options_free(recipe.options);
}

void enter_plan(struct race *race, const struct planning *planning)
{
    const struct contender contender = {.name = "plan", .role = ROLE_PLAN, .run = multiply};
    enter(race, contender, planning, "", arrays_for(race, planning)->values);
}

void enter_other_plan(struct race *race, const struct planning *planning, const char *options)
{
    struct contender contender = {.role = ROLE_OTHER, .run = multiply};
    snprintf(contender.name, sizeof contender.name, "%s", options);
    enter(race, contender, planning, options, arrays_for(race, planning)->values);
}

/* It is planned with other values, so that only an update that works passes the check. */
void enter_update(struct race *race, const struct planning *planning)
{
    const struct csr *a = arrays_for(race, planning);
    void *negated = new_array(csr_entries(a), scalar_size(a->type));
    for (int32_t k = 0; k < csr_entries(a); k++)
        scalar_set(a->type, negated, k, -scalar_get(a->type, a->values, k));
    const struct contender contender = {
        .name = "update", .role = ROLE_UPDATE, .run = update, .answer = multiply};
    enter(race, contender, planning, "updates=yes", negated);
    free(negated);
}
