#include "store/messagepack.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/record.h"

#include <string.h>

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!reserve(&buffer->bytes, &buffer->capacity, buffer->size + (int64_t)size, 1)) {
        buffer->incomplete = true;
        return;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += (int64_t)size;
}

static int write_bytes(void *buffer, const char *bytes, size_t size)
{
    buffer_append(buffer, bytes, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str(packer, strlen(text));
    msgpack_pack_str_body(packer, text, strlen(text));
}

static void pack_record(msgpack_packer *packer, const rsbg_record *record)
{
    if (record->key)
        pack_text(packer, record->key);
    if (record->kind == RSBG_MAP)
        msgpack_pack_map(packer, (size_t)record->count);
    else if (record->kind == RSBG_LIST)
        msgpack_pack_array(packer, (size_t)record->count);
    else if (record->kind == RSBG_TEXT)
        pack_text(packer, record->text);
    else if (record->kind == RSBG_BOOLEAN)
        (record->number != 0 ? msgpack_pack_true : msgpack_pack_false)(packer);
    else if (record->kind == RSBG_REAL)
        msgpack_pack_double(packer, record->number);
    else
        msgpack_pack_int64(packer, (int64_t)record->number);
    for (int64_t i = 0; i < record->count; i++)
        pack_record(packer, record->children[i]);
}

void messagepack_append(struct buffer *buffer, const rsbg_record *record)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, buffer, write_bytes);
    pack_record(&packer, record);
}

/* If a list or a map begins at `offset`, steps over its header and returns the number of objects
 * that it declares; otherwise returns -1. */
static int64_t step_into(const unsigned char *bytes, size_t size, size_t *offset)
{
    enum { SHORT_MAP = 0x80, SHORT_LIST = 0x90, LIST_16 = 0xdc, MAP_16 = 0xde, MAP_32 = 0xdf };
    int tag = bytes[*offset];
    bool is_short = (tag & 0xf0) == SHORT_MAP || (tag & 0xf0) == SHORT_LIST;
    if (!is_short && (tag < LIST_16 || tag > MAP_32))
        return -1;
    int64_t count = is_short ? tag & 0x0f : 0;
    size_t end = *offset + 1 + (is_short ? 0 : 2U << (tag & 1));
    while (++*offset < end)
        count = count << 8 | (*offset < size ? bytes[*offset] : 0);
    return tag < SHORT_LIST || tag >= MAP_16 ? 2 * count : count;
}

/* msgpack-c allocates a list on its header's word. So first see that every object is there. */
static msgpack_unpack_return check_counts(const void *bytes, size_t size)
{
    size_t offset = 0;
    for (int64_t expected = 1; expected > 0; expected--) {
        if (offset + (size_t)expected > size)
            return MSGPACK_UNPACK_CONTINUE;
        int64_t declared = step_into(bytes, size, &offset);
        if (declared >= 0) {
            expected += declared;
            continue;
        }
        msgpack_unpacked scalar = {0};
        msgpack_unpack_return result = msgpack_unpack_next(&scalar, bytes, size, &offset);
        msgpack_unpacked_destroy(&scalar);
        if (result != MSGPACK_UNPACK_SUCCESS)
            return result;
    }
    return offset == size ? MSGPACK_UNPACK_SUCCESS : MSGPACK_UNPACK_EXTRA_BYTES;
}

rsbg_status messagepack_parse(msgpack_unpacked *out, const void *bytes, size_t size,
                              rsbg_error *error)
{
    size_t offset = 0;
    msgpack_unpacked_init(out);
    msgpack_unpack_return result = check_counts(bytes, size);
    if (result == MSGPACK_UNPACK_SUCCESS)
        result = msgpack_unpack_next(out, bytes, size, &offset);
    if (result == MSGPACK_UNPACK_SUCCESS)
        return RSBG_OK;
    /* msgpack-c has one code for both. */
    if (result == MSGPACK_UNPACK_NOMEM_ERROR)
        return FAIL(error, RSBG_ERROR_MEMORY, "out of memory, or its content is nested too deeply");
    return FAIL(error, RSBG_ERROR_FORMAT, "its content is not valid MessagePack");
}

bool messagepack_is_text(const msgpack_object *object, const char *text)
{
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

const msgpack_object *messagepack_get(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (messagepack_is_text(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}
