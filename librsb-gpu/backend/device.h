/* A place where products run: the CPU, or one GPU behind its vendor's module. */
#ifndef RSBG_BACKEND_DEVICE_H
#define RSBG_BACKEND_DEVICE_H

#include "machine/machine.h"

/* Measurements hold for as long as all of this stays the same. */
struct identity {
    char kind[NAME_SIZE];            /* "cpu", "hip" or "cuda" */
    char model[DESCRIPTION_SIZE];    /* the maker's name for it */
    char software[DESCRIPTION_SIZE]; /* the instruction set, or the driver and library versions */
    uint64_t fingerprint;            /* of the hardware */
    int threads;                     /* 0 for a GPU */
    int kernel_version;
};

struct gpu;

struct device {
    char name[NAME_SIZE]; /* "cpu", "hip:0", "cuda:1" */
    struct identity identity;
    int64_t memory;         /* bytes */
    struct machine machine; /* these two for the CPU only */
    enum isa isa;
    int threads;     /* on the host */
    struct gpu *gpu; /* NULL for the CPU, and for a GPU that is known only from a profile */
};

/* The CPU, with the threads and instruction set of `options`. `host` is NULL, or this machine as it
 * was detected before. */
rsbg_status device_open_cpu(struct device *device, const struct machine *host,
                            const rsbg_options *options, rsbg_error *error);

/* `name` is "gpu", "hip", "cuda", "hip:N" or "cuda:N". Fails with the reason if there is none. */
rsbg_status device_open_gpu(struct device *device, const char *name, const rsbg_options *options,
                            rsbg_error *error);

/* Engines built on the device stay usable. */
void device_close(struct device *device);

/* Adds a map for each GPU to `list`, and one with `available` false and a `reason` for each vendor
 * that has none. */
void device_describe_gpus(rsbg_record *list);

#endif
