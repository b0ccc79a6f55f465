/* options KEY=VALUE...: prints the default of every option, and those of the settings that the
 * library takes. */
#include <rsb-gpu.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_defaults(const rsbg_record *list)
{
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        printf("%s is %s by default\n", rsbg_record_text(rsbg_record_at(list, i), "key"),
               rsbg_record_text(rsbg_record_at(list, i), "default"));
}

static void try_setting(rsbg_options *options, char *setting)
{
    rsbg_error error;
    const char *key = strsep(&setting, "=");
    if (rsbg_options_set(options, key, setting, &error))
        warnx("%s", error.message);
    else
        printf("%s takes %s\n", key, setting);
}

int main(int argc, char **argv)
{
    rsbg_options *options = NULL;
    rsbg_record *table = NULL;
    rsbg_error error;
    if (rsbg_options_create(&options, &error) || rsbg_options_describe(&table, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    print_defaults(rsbg_record_get(table, "options"));
    for (int i = 1; i < argc; i++)
        try_setting(options, argv[i]);
    rsbg_record_free(table);
    rsbg_options_free(options);
    return EXIT_SUCCESS;
}
