#include "advice.h"

#include "ranking.h"

#include <string.h>

static const char *explain_limit(const char *limit)
{
    static const char *const explanations[][2] = {
        {"bandwidth", "only fewer bytes would be faster"},
        {"arithmetic", "the kernel's instructions set the pace"},
        {"gathers", "reads of x are scattered; a reordering may help"},
        {"short rows", "starting and ending rows outweighs the work in them"},
        {"imbalance", "some threads have more to do than others"},
        {"launch", "starting the threads or the kernel outweighs the work"},
        {"transfers", "keep x and y on the GPU to avoid them"},
    };
    for (size_t i = 0; i < sizeof explanations / sizeof explanations[0]; i++)
        if (strcmp(limit, explanations[i][0]) == 0)
            return explanations[i][1];
    return "see the manual";
}

static void print_choice(FILE *stream, const rsbg_record *advice, const rsbg_record *answer)
{
    double threads = rsbg_record_number(answer, "threads");
    const char *limit = rsbg_record_text(answer, "limit");
    if (rsbg_record_number(advice, "keep_csr") == 1)
        fputs("Advice  keep CSR", stream);
    else
        fprintf(stream, "Advice  use %s", rsbg_record_text(advice, "variant"));
    if (threads > 0)
        fprintf(stream, ", on %.0f thread%s", threads, threads > 1 ? "s" : "");
    if (rsbg_record_number(advice, "keep_csr") == 0)
        fprintf(stream, ", for %.2f times the speed of CSR", rsbg_record_number(advice, "speedup"));
    if (rsbg_record_text(advice, "convert_to"))
        fprintf(stream,
                "\n        converting to %s pays after %.0f products, and new values after %.0f",
                rsbg_record_text(advice, "convert_to"),
                rsbg_record_number(advice, "break_even_calls"),
                rsbg_record_number(advice, "break_even_reuse"));
    fprintf(stream, "\nLimit   %s: %s\n", limit, explain_limit(limit));
}

static void print_suggestions(FILE *stream, const rsbg_record *advice)
{
    const rsbg_record *declare = rsbg_record_get(advice, "declare"),
                      *renumber = rsbg_record_get(advice, "renumber");
    if (declare)
        fprintf(stream, "Declare the matrix %s, for %s at %.2f times the speed\n",
                rsbg_record_text(declare, "symmetry"), rsbg_record_text(declare, "variant"),
                rsbg_record_number(declare, "speedup"));
    if (renumber)
        fprintf(stream,
                "Order   the unknowns as 'rsbg order' does, for %s at %.2f times the speed\n",
                rsbg_record_text(renumber, "variant"), rsbg_record_number(renumber, "speedup"));
}

static void print_devices(FILE *stream, const rsbg_record *devices)
{
    for (int64_t i = 0; rsbg_record_count(devices) > 1 && i < rsbg_record_count(devices); i++) {
        const rsbg_record *device = rsbg_record_at(devices, i);
        fprintf(stream, "%s%s: %s in %s%s, built in %s%s\n", i ? "        then " : "Best on ",
                rsbg_record_text(device, "device"), rsbg_record_text(device, "variant"),
                in_seconds(rsbg_record_number(device, "seconds")).text,
                rsbg_record_number(device, "host_vectors") == 1 ? " with vectors on the host" : "",
                in_seconds(rsbg_record_number(device, "build_seconds")).text,
                strcmp(rsbg_record_text(device, "source"), "profile") ? " (untrained)" : "");
    }
}

/* `home` is the kind of device that the format runs on; NULL for any. */
static void print_block_size(FILE *stream, const rsbg_record *size, const char *label,
                             const char *user, const char *home)
{
    if (!size)
        return;
    const char *device = rsbg_record_text(size, "device");
    fprintf(stream, "%-8sif you stay with %s: ", label, user);
    if (rsbg_record_number(size, "block") == 1)
        fprintf(stream, "%.0f x %.0f with fill %.2f, for %.2f times the speed of its CSR\n",
                rsbg_record_number(size, "r"), rsbg_record_number(size, "c"),
                rsbg_record_number(size, "fill"), rsbg_record_number(size, "speedup"));
    else
        fputs("do not block\n", stream);
    if (rsbg_record_number(size, "divides") == 0)
        fputs("        that size does not divide the matrix, which you would have to pad\n",
              stream);
    if (home && strncmp(device, home, strlen(home)) != 0)
        fprintf(stream, "        a guess from %s, since the profile knows no AMD GPU\n", device);
    else if (strcmp(device, "cpu") != 0 && strcmp(rsbg_record_text(size, "source"), "profile") != 0)
        fprintf(stream, "        a guess, since the profile does not know %s\n", device);
}

void print_advice(FILE *stream, const rsbg_record *prediction)
{
    const rsbg_record *advice = rsbg_record_get(prediction, "advice");
    const char *device = rsbg_record_text(prediction, "device");
    print_choice(stream, advice, answer_of(prediction));
    print_suggestions(stream, advice);
    print_devices(stream, rsbg_record_get(advice, "devices"));
    print_block_size(stream, rsbg_record_get(advice, "bsr"), "BSR",
                     strcmp(device, "cpu") == 0 ? "PETSc" : "the vendor's library", NULL);
    print_block_size(stream, rsbg_record_get(advice, "gebsr"), "GEBSR", "rocSPARSE", "hip");
}
