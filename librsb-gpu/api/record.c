#include "base/record.h"

#include <math.h>
#include <string.h>

rsbg_kind rsbg_record_kind(const rsbg_record *record)
{
    return record ? record->kind : RSBG_ABSENT;
}

int64_t rsbg_record_count(const rsbg_record *record)
{
    return record ? record->count : 0;
}

const rsbg_record *rsbg_record_at(const rsbg_record *record, int64_t index)
{
    return record && index >= 0 && index < record->count ? record->children[index] : NULL;
}

const char *rsbg_record_key(const rsbg_record *record, int64_t index)
{
    const rsbg_record *child = rsbg_record_at(record, index);
    return child ? child->key : NULL;
}

const rsbg_record *rsbg_record_get(const rsbg_record *record, const char *key)
{
    if (!record || !key)
        return record;
    for (int64_t i = 0; i < record->count; i++) {
        const rsbg_record *child = record->children[i];
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

double rsbg_record_number(const rsbg_record *record, const char *key)
{
    const rsbg_record *found = rsbg_record_get(record, key);
    rsbg_kind kind = rsbg_record_kind(found);
    return kind == RSBG_BOOLEAN || kind == RSBG_INTEGER || kind == RSBG_REAL ? found->number : NAN;
}

const char *rsbg_record_text(const rsbg_record *record, const char *key)
{
    const rsbg_record *found = rsbg_record_get(record, key);
    return found ? found->text : NULL;
}

void rsbg_record_free(rsbg_record *root)
{
    record_destroy(root);
}
