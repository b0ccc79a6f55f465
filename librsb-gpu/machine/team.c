/* Who does a job: the host's OpenMP threads, a crew of our own, or the caller alone. */
#include "machine/team.h"

#include "machine/crew.h"
#include "machine/openmp.h"

#include <sys/mman.h>

/* Each calling thread has its own, until it ends. Only the pages in use take memory. */
struct team {
    struct conduct conduct;
    struct board board;
    struct crew crew;
};

static pthread_key_t team_key;
static bool has_key;

static void disband(void *context)
{
    struct team *team = context;
    crew_dismiss(&team->crew);
    munmap(team, sizeof *team);
}

/* Only the thread that forked lives on, and it was not in a job. */
static void after_fork(void)
{
    struct team *team = pthread_getspecific(team_key);
    if (team)
        crew_forget(&team->crew);
    openmp_forget();
}

__attribute__((constructor)) static void prepare_for_threads(void)
{
    has_key = !pthread_key_create(&team_key, disband) && !pthread_atfork(NULL, NULL, after_fork);
}

static struct team *team_of_caller(void)
{
    struct team *team = pthread_getspecific(team_key);
    if (team)
        return team;
    team = mmap(NULL, sizeof *team, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (team == MAP_FAILED)
        return NULL;
    if (pthread_setspecific(team_key, team) == 0)
        return team;
    munmap(team, sizeof *team);
    return NULL;
}

static void run_alone(const struct job *job)
{
    for (int step = 0; step < job->steps; step++)
        for (int share = 0; share < job->shares; share++)
            job->work(job->context, step, share);
}

void team_run(const struct job *job)
{
    bool shared = job->shares > 1 && has_key && !openmp_forbids_threads();
    struct team *team = shared ? team_of_caller() : NULL;
    if (!team)
        run_alone(job);
    else if (openmp_serves(&team->conduct))
        openmp_run(&team->conduct, &team->board, job);
    else
        crew_run(&team->crew, &team->board, board_post(&team->board, job));
}
