/* What the tests of profiles and caches share. */
#ifndef RSBG_TESTSUITE_STORAGE_H
#define RSBG_TESTSUITE_STORAGE_H

#include "unit.h"

#include "method/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' does not mention '%s'", text, part);                                    \
    } while (0)

static const struct identity test_cpu = {"cpu", "Test CPU", "avx2", 0xfedcba9876543210U, 2, 1};

/* A cmocka set-up. The driver of the tests removes $TMPDIR. */
static inline int enter_empty_folder(void **state)
{
    (void)state;
    char folder[PATH_MAX];
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/storage-XXXXXX", parent ? parent : P_tmpdir);
    return mkdtemp(folder) ? chdir(folder) : -1;
}

#define IN_EMPTY_FOLDER(test) cmocka_unit_test_setup(test, enter_empty_folder)

struct content {
    size_t size;
    char bytes[1 << 16];
};

static inline void read_whole(struct content *content, const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    content->size = fread(content->bytes, 1, sizeof content->bytes, file);
    assert_true(feof(file));
    fclose(file);
}

static inline void write_whole(const char *path, const void *bytes, size_t size)
{
    unlink(path); /* some file systems wait for the disk when a file is written over */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void assert_file_holds(const char *path, const struct content *expected)
{
    static struct content found;
    read_whole(&found, path);
    assert_int_equal(found.size, expected->size);
    assert_memory_equal(found.bytes, expected->bytes, found.size);
}

/* Copies a file that a release has written from testsuite/formats. */
static inline void copy_released(const char *name, const char *path)
{
    static struct content content;
    char source[PATH_MAX];
    const char *top = getenv("srcdir");
    snprintf(source, sizeof source, "%s/testsuite/formats/%s", top ? top : ".", name);
    read_whole(&content, source);
    write_whole(path, content.bytes, content.size);
}

/* Starts a process that exits with work(argument). */
static inline pid_t spawn(int (*work)(int), int argument)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(work(argument));
    return child;
}

/* Its exit status, or minus the signal that ended it. */
static inline int outcome_of(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* Runs work(0) to work(15) in as many processes, let go together; each must return 0. */
static inline void run_sixteen_at_once(int (*work)(int))
{
    pid_t children[16];
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    fflush(NULL);
    for (int i = 0; i < 16; i++)
        if ((children[i] = fork()) == 0) {
            char nothing;
            close(gate[1]);
            _exit(read(gate[0], &nothing, 1) != 0 || work(i) != 0);
        }
    close(gate[0]);
    close(gate[1]);
    for (int i = 0; i < 16; i++)
        assert_int_equal(outcome_of(children[i]), 0);
}

#endif
