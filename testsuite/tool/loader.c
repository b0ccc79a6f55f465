/* loader LIBRARY [fork]: loads the library, lets it start threads, and unloads it, several times
 * over, from the main thread and from others. With `fork`, all that happens in a child, whose
 * parent has run a parallel region and never seen the library. */
#include <rsb-gpu.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIND(name)                                                                                 \
    __typeof__(rsbg_##name) *(name);                                                               \
    memcpy(&(name), &(void *){dlsym(library, "rsbg_" #name)}, sizeof(name))

static bool use(void *library)
{
    FIND(options_create);
    FIND(options_set);
    FIND(options_free);
    FIND(matrix_generate);
    FIND(matrix_free);
    rsbg_options *options;
    rsbg_matrix *matrix = NULL;
    bool worked = !options_create(&options, NULL) && !options_set(options, "threads", "3", NULL) &&
                  !matrix_generate(&matrix, "stencil:rows=50000", options, NULL);
    matrix_free(matrix);
    options_free(options);
    return worked;
}

static void *visit(void *path)
{
    void *library = dlopen(path, RTLD_NOW);
    bool worked = library && use(library) && dlclose(library) == 0;
    usleep(20000);
    return worked ? path : NULL;
}

static bool visit_often(char *path)
{
    alarm(120);
    void *result = path;
    for (int round = 0; round < 3 && result; round++) {
        pthread_t thread;
        if (!visit(path) || pthread_create(&thread, NULL, visit, path) ||
            pthread_join(thread, &result))
            return false;
    }
    return result;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return !visit_often(argv[1]);
    int threads = 0, status = 1;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    pid_t child = fork();
    if (child == 0)
        _exit(!visit_often(argv[1]));
    return threads != 3 || waitpid(child, &status, 0) != child || status != 0;
}
