/* Measurements remembered between runs, and the journal from which a killed run resumes.
 *
 *     if (cache_look_up(&cache, &key, &measurement) == CACHE_MISS) {
 *         cache_begin(&cache, &key);
 *         ... build, check and time ...
 *         cache_store(&cache, &key, &measurement);
 *     }
 *
 * Nothing here fails. Trouble with the file costs one warning, through the progress function of
 * the options; from then on a read-only cache only answers, and a damaged one always misses. */
#ifndef RSBG_STORE_CACHE_H
#define RSBG_STORE_CACHE_H

#include "model/calibration.h"

struct sqlite3;

/* One run's connection. All zero is a cache that knows nothing and keeps nothing. */
struct cache {
    const rsbg_options *options;
    struct sqlite3 *database;
    bool writable;
    int64_t run; /* names this run in the journal; 0 if it has none */
    int lock;    /* the file in which a lock on byte number `run` shows that the run is alive */
};

struct cache_key {
    const struct identity *identity;
    uint64_t pattern;      /* the matrix's pattern_hash; in training, a hash of the recipe */
    const char *operation; /* and whatever else changes the time, such as vectors and transfers */
    const char *variant;
    int threads; /* that the variant runs on */
    rsbg_type type;
    bool training; /* a sample of a training, kept only until that training is complete */
};

struct measurement {
    bool wrong; /* its result failed the check, and the numbers mean nothing */
    double seconds, spread;
    int trials;
    double mflops;    /* effective; in training, the sample's raw rate */
    double bandwidth; /* bytes per second */
    double fill;
    double bytes;
    double build_seconds;
    double width; /* of a training sample */
};

enum cache_answer {
    CACHE_MISS,
    CACHE_HIT,
    CACHE_CRASHED /* leave it out; the notice has been given */
};

/* Opens the file that the option `cache` names, if any, creating it and its folders. */
void cache_open(struct cache *cache, const rsbg_options *options);
void cache_close(struct cache *cache);

/* A hit counts as a use. What a process began, and died without storing, is CACHE_CRASHED all
 * through the next run that asks. A kill looks like a crash, so it is then tried again; each
 * further death makes it sit out four times as many runs. What a live process is measuring is a
 * plain miss. */
enum cache_answer cache_look_up(struct cache *cache, const struct cache_key *key,
                                struct measurement *measurement);

/* Notes that this run is about to build or run the variant. The note lasts until the next
 * cache_begin, cache_store or cache_close, so a run that gives up need not withdraw it. */
void cache_begin(struct cache *cache, const struct cache_key *key);

/* Replaces any earlier measurement. Unless it is wrong, `seconds` must be positive. */
void cache_store(struct cache *cache, const struct cache_key *key,
                 const struct measurement *measurement);

/* In place of cache_store, or after it, for a time that is not to be trusted. */
void cache_forget(struct cache *cache, const struct cache_key *key);

/* Says that this run has done all it was asked to. With the option `fresh`, only what unfinished
 * runs have left is a hit: interrupted work resumes, and finished work is done again. */
void cache_finish(struct cache *cache);

/* After a complete training, so that the next one measures afresh. `types` has a bit for each
 * rsbg_type. */
void cache_forget_training(struct cache *cache, const struct identity *identity, unsigned types);

/* For rsbg_cache_describe and rsbg_cache_prune, which do fail. No file is an empty cache. */
rsbg_status cache_describe(rsbg_record *map, const char *path, rsbg_error *error);
rsbg_status cache_prune(const char *path, double days, int64_t *removed, rsbg_error *error);

#endif
