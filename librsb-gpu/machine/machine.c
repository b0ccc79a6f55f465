#include "machine/machine.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "machine/quota.h"

#include <hwloc.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const isa_names[ISA_COUNT] = {"auto", "portable", "avx2", "avx512", "neon"};

bool machine_runs(enum isa isa)
{
    switch (isa) {
#ifdef __x86_64__
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#elif defined __AARCH64EL__
    case ISA_NEON:
#endif
    case ISA_PORTABLE:
        return true;
    default:
        return false;
    }
}

static enum isa widest_isa(void)
{
    enum isa isa = ISA_COUNT - 1;
    while (!machine_runs(isa))
        isa--;
    return isa;
}

/* Of all caches of one level together; 0 if the machine reports none. */
static int64_t cache_bytes(hwloc_topology_t topology, hwloc_obj_type_t level)
{
    int64_t bytes = 0;
    for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology, level, cache));)
        bytes += (int64_t)cache->attr->cache.size;
    return bytes;
}

static void read_topology(struct machine *machine, hwloc_topology_t topology)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(machine->model, sizeof machine->model, "%s", model ? model : "unnamed processor");
    int cores = (int)max64(1, hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE));
    int64_t l1 = cache_bytes(topology, HWLOC_OBJ_L1CACHE);
    int64_t l2 = cache_bytes(topology, HWLOC_OBJ_L2CACHE);
    machine->cores = cores;
    machine->l1 = l1 ? l1 / cores : 32 << 10;
    machine->l2 = l2 ? l2 / cores : 512 << 10;
    machine->llc = max64(cache_bytes(topology, HWLOC_OBJ_L3CACHE), machine->l2 * cores);
    /* hwloc knows of no memory where /sys is hidden. */
    machine->memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    machine->isa = widest_isa();
}

rsbg_status machine_load(struct machine *machine, rsbg_error *error)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return OUT_OF_MEMORY(error, "the machine's topology");
    /* The whole machine, so that its identity does not depend on who asks; and without hwloc's
     * own use of CPUID, for which it would move this thread from core to core. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    *machine = (struct machine){0};
    bool loaded = hwloc_topology_load(topology) == 0;
    if (loaded)
        read_topology(machine, topology);
    hwloc_topology_destroy(topology);
    return loaded ? RSBG_OK
                  : FAIL(error, RSBG_ERROR_UNAVAILABLE, "hwloc cannot read the machine's topology");
}

/* hwloc takes as long as hundreds of small products. Of threads that ask at once, the first to
 * finish leaves its answer; no lock is held that a fork could strand. */
rsbg_status machine_detect(struct machine *machine, rsbg_error *error)
{
    static struct machine known;
    static atomic_flag claimed = ATOMIC_FLAG_INIT;
    static atomic_bool ready;
    if (ready) {
        *machine = known;
        return RSBG_OK;
    }
    TRY(machine_load(machine, error));
    if (!atomic_flag_test_and_set(&claimed)) {
        known = *machine;
        ready = true;
    }
    return RSBG_OK;
}

int64_t machine_beyond_caches(const struct machine *machine)
{
    return clamp64(3 * machine->llc, 32 << 20, 512 << 20);
}

uint64_t machine_fingerprint(const struct machine *machine)
{
    const int64_t sizes[] = {machine->cores, machine->l1, machine->l2, machine->llc};
    return hash_bytes(machine->model, strlen(machine->model), hash_bytes(sizes, sizeof sizes, 0));
}

/* A container can be resized, so an answer serves for a second. */
static int64_t recent_quota(void)
{
    static _Atomic double expiry;
    static _Atomic int64_t cpus;
    const double now = clock_seconds();
    if (now >= expiry) {
        cpus = quota_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
        expiry = now + 1;
    }
    return cpus;
}

int machine_threads(const rsbg_options *options)
{
    if (options->threads)
        return options->threads;
    /* Unlike this thread's own mask, omp_get_num_procs stays whole when OpenMP binds threads. */
    int64_t threads = min64(omp_get_max_threads(), omp_get_num_procs());
    threads = min64(threads, recent_quota());
    return (int)clamp64(threads, 1, min64(omp_get_thread_limit(), MAX_THREADS));
}

/* Of Open MPI; MPICH and Intel MPI; MVAPICH; Cray's PALS; and Slurm's srun. */
int machine_ranks(const rsbg_options *options)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                            "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                            "SLURM_STEP_TASKS_PER_NODE"};
    for (int n = 0; !options->ranks && n < COUNT_OF(variables); n++) {
        const char *value = getenv(variables[n]);
        if (value)
            return (int)clamp64(strtol(value, NULL, 10), 1, MAX_THREADS);
    }
    return (int)max64(1, options->ranks);
}

rsbg_status machine_isa(enum isa *isa, const rsbg_options *options, rsbg_error *error)
{
    enum isa widest = widest_isa();
    *isa = options->isa == ISA_AUTO ? widest : options->isa;
    if (!machine_runs(*isa))
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "this processor has no %s; its widest is %s",
                    isa_names[*isa], isa_names[widest]);
    return RSBG_OK;
}
