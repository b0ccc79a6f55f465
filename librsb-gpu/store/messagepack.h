/* MessagePack: records go out, and trees of msgpack-c's objects come in. */
#ifndef RSBG_STORE_MESSAGEPACK_H
#define RSBG_STORE_MESSAGEPACK_H

#include <rsb-gpu.h>

#include <msgpack.h>
#include <stdbool.h>

/* A growing array of bytes, which like a record remembers a failed allocation. */
struct buffer {
    unsigned char *bytes;
    int64_t size, capacity;
    bool incomplete;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);

void messagepack_append(struct buffer *buffer, const rsbg_record *record);

/* Exactly one object. It points into `bytes`, and is released with msgpack_unpacked_destroy. */
rsbg_status messagepack_parse(msgpack_unpacked *out, const void *bytes, size_t size,
                              rsbg_error *error);

bool messagepack_is_text(const msgpack_object *object, const char *text);

/* NULL unless `map` is a map that has the key. */
const msgpack_object *messagepack_get(const msgpack_object *map, const char *key);

#endif
