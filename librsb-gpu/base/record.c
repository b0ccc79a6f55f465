#include "base/record.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

rsbg_record *record_create(void)
{
    rsbg_record *root = allocate_zeroed(1, sizeof *root);
    if (root)
        *root = (rsbg_record){.kind = RSBG_MAP, .root = root};
    return root;
}

void record_destroy(rsbg_record *record)
{
    if (!record)
        return;
    for (int64_t i = 0; i < record->count; i++)
        record_destroy(record->children[i]);
    free(record->children);
    free(record);
}

/* A node and its two strings share one allocation. */
static rsbg_record *add(rsbg_record *parent, const char *key, rsbg_kind kind, double number,
                        const char *text)
{
    if (!parent)
        return NULL;
    size_t key_size = key ? strlen(key) + 1 : 0, text_size = text ? strlen(text) + 1 : 0;
    rsbg_record *child = NULL;
    if (reserve(&parent->children, &parent->capacity, parent->count + 1, sizeof(rsbg_record *)))
        child = allocate_zeroed(1, sizeof *child + key_size + text_size);
    if (!child) {
        parent->root->incomplete = true;
        return NULL;
    }
    char *strings = (char *)(child + 1);
    *child = (rsbg_record){.kind = kind, .number = number, .root = parent->root};
    child->key = key ? memcpy(strings, key, key_size) : NULL;
    child->text = text ? memcpy(strings + key_size, text, text_size) : NULL;
    return parent->children[parent->count++] = child;
}

rsbg_record *record_add_map(rsbg_record *parent, const char *key)
{
    return add(parent, key, RSBG_MAP, 0, NULL);
}

rsbg_record *record_add_list(rsbg_record *parent, const char *key)
{
    return add(parent, key, RSBG_LIST, 0, NULL);
}

void record_add_boolean(rsbg_record *parent, const char *key, bool value)
{
    add(parent, key, RSBG_BOOLEAN, value, NULL);
}

void record_add_integer(rsbg_record *parent, const char *key, int64_t value)
{
    add(parent, key, RSBG_INTEGER, (double)value, NULL);
}

void record_add_real(rsbg_record *parent, const char *key, double value)
{
    add(parent, key, RSBG_REAL, value, NULL);
}

void record_add_text(rsbg_record *parent, const char *key, const char *value)
{
    add(parent, key, RSBG_TEXT, 0, value);
}

rsbg_status record_finish(rsbg_record **out, rsbg_record *root, rsbg_error *error)
{
    *out = NULL;
    if (!root || root->incomplete) {
        record_destroy(root);
        return OUT_OF_MEMORY(error, "a record");
    }
    *out = root;
    return RSBG_OK;
}
