/* The CPU benchmark: for each matrix and scenario, one race between our plan and its peers. */
#include "contenders.h"
#include "settings.h"
#include "support.h"

#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct benchmark {
    struct settings settings;
    struct planning planning;
    struct summary summaries[MAX_SCENARIOS];
    bool failed;
};

static void enter_all(struct race *race, const struct benchmark *benchmark)
{
    const struct settings *settings = &benchmark->settings;
    enter_plan(race, &benchmark->planning);
    if (race->count == 0)
        return;
    for (int i = 0; i < settings->table.other_count; i++)
        enter_other_plan(race, &benchmark->planning, settings->table.others[i]);
    if (settings->update)
        enter_update(race, &benchmark->planning);
    enter_csr_loop(race);
    for (int i = 0; i < MAX_PEERS; i++)
        if (settings->peers[i])
            settings->peers[i]->enter(race);
    enter_stream(race, race->contenders[0].bytes + task_vector_bytes(race->task));
}

static void run_scenario(struct benchmark *benchmark, int index, const char *name,
                         const struct csr *matrix, unsigned symmetry)
{
    const struct settings *settings = &benchmark->settings;
    const struct scenario *scenario = &settings->scenarios[index];
    struct task task = task_create(matrix, symmetry, scenario);
    struct race race = {.task = &task};
    enter_all(&race, benchmark);
    if (race.count == 0 || race.we_were_wrong) {
        warnx("no result for %s, %s", name, scenario->name);
        benchmark->failed = true;
    } else {
        race_run(&race, settings->seconds);
        table_print_race(&settings->table, name, scenario->name, &race,
                         &benchmark->summaries[index]);
    }
    race_destroy(&race);
    task_destroy(&task);
}

static bool is_wanted(const rsbg_matrix *matrix, const struct settings *settings)
{
    return (double)rsbg_matrix_entries(matrix) >= settings->min_entries &&
           !(settings->real_only && is_complex(rsbg_matrix_type(matrix)));
}

static void run_matrix(struct benchmark *benchmark, const char *source)
{
    rsbg_matrix *matrix = read_or_generate(
        source, NULL, (struct source_rules){.keeps_ones = benchmark->settings.keep_ones});
    if (!is_wanted(matrix, &benchmark->settings)) {
        rsbg_matrix_free(matrix);
        return;
    }
    unsigned symmetry = symmetry_flag(matrix);
    struct csr arrays = csr_export(matrix);
    rsbg_matrix_free(matrix);

    char name[NAME_SIZE];
    const char *file = basename(source);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(file, ".:"), file);
    for (int i = 0; i < benchmark->settings.scenario_count; i++)
        run_scenario(benchmark, i, name, &arrays, symmetry);
    csr_destroy(&arrays);
}

static void run_argument(struct benchmark *benchmark, const char *argument)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.mtx{,.gz}", argument);
    glob_t files;
    if (glob(pattern, GLOB_BRACE, NULL, &files) == 0)
        for (size_t i = 0; i < files.gl_pathc; i++)
            run_matrix(benchmark, files.gl_pathv[i]);
    else
        run_matrix(benchmark, argument);
    globfree(&files);
}

int main(int argc, char **argv)
{
    static struct benchmark benchmark;
    struct settings *settings = &benchmark.settings;
    settings_parse(settings, argc, argv);

    rsbg_profile *profile;
    rsbg_error error;
    require(rsbg_profile_load(&profile, settings->profile, &error), &error);
    benchmark.planning = (struct planning){profile, settings->options, settings->copy};

    for (int i = 0; i < MAX_PEERS; i++)
        if (settings->peers[i])
            settings->peers[i]->start();
    table_print_header(&settings->table);
    for (int i = 0; i < settings->matrix_count; i++)
        run_argument(&benchmark, settings->matrices[i]);
    for (int i = 0; i < settings->scenario_count; i++)
        table_print_summary(&settings->table, settings->scenarios[i].name, &benchmark.summaries[i]);
    rsbg_profile_free(profile);
    if (fclose(stdout) != 0)
        err(EXIT_FAILURE, "standard output");
    return benchmark.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
