/* What the processor offers this process. */
#ifndef RSBG_MACHINE_MACHINE_H
#define RSBG_MACHINE_MACHINE_H

#include "base/options.h"

enum { DESCRIPTION_SIZE = 128 };

struct machine {
    char model[DESCRIPTION_SIZE];
    int cores;
    int64_t l1, l2; /* bytes of data cache for one core */
    int64_t llc;    /* bytes of last-level cache, all instances together */
    int64_t memory; /* bytes */
    enum isa isa;   /* the widest that runs here */
};

extern const char *const isa_names[ISA_COUNT];

/* The first asks hwloc; the second does so once for the process. */
rsbg_status machine_load(struct machine *machine, rsbg_error *error);
rsbg_status machine_detect(struct machine *machine, rsbg_error *error);

/* Bytes that no cache holds, by the machine's own word. */
int64_t machine_beyond_caches(const struct machine *machine);

/* Equal for machines of the same model, core count and caches; says nothing of whose it is. */
uint64_t machine_fingerprint(const struct machine *machine);

/* The option `threads`; by default the least that OpenMP's setting, the affinity mask and the
 * container's CPU quota allow. */
int machine_threads(const rsbg_options *options);

/* The option `ranks`; by default the processes that an MPI launcher has started on this machine. */
int machine_ranks(const rsbg_options *options);

/* Keeps threads busy for some seconds, no more of them than there are cores for, and returns the
 * largest share of that time which one spent waiting for a core. */
double machine_waiting(int threads, double seconds);

bool machine_runs(enum isa isa);

/* The option `isa`, or the widest; fails if it names one that does not run here. */
rsbg_status machine_isa(enum isa *isa, const rsbg_options *options, rsbg_error *error);

#endif
