/* Building records. A failed allocation marks the root and makes later additions harmless, so
 * that a description reads as a list of facts, checked once by record_finish. */
#ifndef RSBG_BASE_RECORD_H
#define RSBG_BASE_RECORD_H

#include <rsb-gpu.h>

#include <stdbool.h>

struct rsbg_record {
    rsbg_kind kind;
    bool incomplete;
    char *key;
    char *text;
    double number;
    rsbg_record *root;
    rsbg_record **children;
    int64_t count, capacity;
};

/* An empty map, or NULL. */
rsbg_record *record_create(void);
void record_destroy(rsbg_record *record);

/* Keys and texts are copied. In a list the key is NULL. */
rsbg_record *record_add_map(rsbg_record *parent, const char *key);
rsbg_record *record_add_list(rsbg_record *parent, const char *key);
void record_add_boolean(rsbg_record *parent, const char *key, bool value);
void record_add_integer(rsbg_record *parent, const char *key, int64_t value);
void record_add_real(rsbg_record *parent, const char *key, double value);
void record_add_text(rsbg_record *parent, const char *key, const char *value);

/* Hands the root over, or destroys it if anything is missing. */
rsbg_status record_finish(rsbg_record **out, rsbg_record *root, rsbg_error *error);

#endif
