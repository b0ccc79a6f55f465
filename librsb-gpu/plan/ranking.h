/* The variants of a matrix on one device, in the order that the model expects them to pay. */
#ifndef RSBG_PLAN_RANKING_H
#define RSBG_PLAN_RANKING_H

#include "plan/site.h"

struct ranking {
    const rsbg_matrix *matrix;
    rsbg_options options; /* the caller's, with the vectors' residence settled */
    bool frugal;          /* as in a problem */
    struct site site;
    struct candidates candidates; /* those that the pins allow, best first; then the others */
    int64_t allowed;
    enum symmetry proved;         /* of a general matrix, if any candidate stores a triangle */
    enum symmetry declarable;     /* that the matrix seems to have, and no candidate uses; */
    struct candidate if_declared; /* the best that would */
    char passed_over[sizeof(rsbg_error)]; /* why device=auto had no GPU to consider, if so */
};

/* Ranks on the device that the options choose. If `rival` is given it gets the other kind of
 * device, where that is known and no GPU was asked for, and else no candidates. Destroy both, after
 * a failure too. */
rsbg_status ranking_create(struct ranking *ranking, struct ranking *rival,
                           const rsbg_matrix *matrix, const rsbg_profile *profile,
                           const rsbg_options *options, struct lookup lookup, rsbg_error *error);
/* Ranks again on the same site. */
rsbg_status ranking_predict(struct ranking *ranking, rsbg_error *error);
void ranking_destroy(struct ranking *ranking);

struct problem ranking_problem(const struct ranking *ranking);
/* Whether the plan is to start as CSR, and convert itself later. */
bool ranking_starts_plain(const struct ranking *ranking);

rsbg_status ranking_build(const struct ranking *ranking, const struct candidate *candidate,
                          struct engine **out, rsbg_error *error);

/* Of one product, with all its vectors and no padding. */
double ranking_flops(const struct ranking *ranking);

/* Whether the best of `a` costs less than the best of `b`, which may have none. */
bool ranking_beats(const struct ranking *a, const struct ranking *b);

/* Whatever the pins say; NULL if the device has none. */
const struct candidate *ranking_baseline(const struct ranking *ranking);
/* One of the 64 unrollings, with both triangles stored. */
bool is_plain_blocks(const struct candidate *candidate);
/* Of those, the choice of the classic rule: the most dense MFLOPS over fill. */
const struct candidate *ranking_classic(const struct ranking *ranking);

#endif
