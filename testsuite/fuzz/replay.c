/* Stands in for libFuzzer in `make check`: gives a target each of its seeds, among which are all
 * past findings. The program's name is the target's. */
#include <glob.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static int replay(const char *path)
{
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file)
        return -1;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return LLVMFuzzerTestOneInput(bytes, size);
}

int main(int argc, char **argv)
{
    char pattern[PATH_MAX];
    const char *top = getenv("srcdir");
    snprintf(pattern, sizeof pattern, "%s/testsuite/fuzz/seeds/%s/*", top ? top : ".",
             argc ? basename(argv[0]) : "");
    glob_t seeds;
    if (glob(pattern, 0, NULL, &seeds) != 0)
        return EXIT_FAILURE;
    printf("1..%zu\n", seeds.gl_pathc);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        const char *path = seeds.gl_pathv[i];
        printf("%s %zu - %s\n", replay(path) ? "not ok" : "ok", i + 1, basename(path));
    }
    globfree(&seeds);
    return EXIT_SUCCESS;
}
