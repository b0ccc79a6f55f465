/* The profile's file. Every format has the same frame, with its numbers in big-endian order:
 *
 *     magic (8 bytes)   format version (4)   length of the content (4)   content   checksum (8)
 *
 * The checksum covers all that comes before it. */
#include "store/profile.h"

#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/record.h"
#include "store/messagepack.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MEBIBYTE = 1 << 20, LARGEST_FILE = 64 * MEBIBYTE };

struct header {
    char magic[8];
    uint32_t version, length;
};

enum { FRAME_SIZE = sizeof(struct header) + sizeof(uint64_t) };

static const struct header blank_header = {.magic = {'R', 'S', 'B', 'G', 'P', 'R', 'O', 'F'}};

static uint64_t checksum_of(const void *bytes, size_t size)
{
    return htobe64(hash_bytes(bytes, size, 0));
}

static bool begins_like_a_profile(const void *bytes, size_t size)
{
    size_t known = size < sizeof blank_header.magic ? size : sizeof blank_header.magic;
    return memcmp(bytes, blank_header.magic, known) == 0;
}

static rsbg_status check_frame(struct header *header, const char *bytes, size_t size,
                               rsbg_error *error)
{
    if (!begins_like_a_profile(bytes, size))
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "it is not a profile, or its first bytes are damaged");
    if (size < FRAME_SIZE)
        return FAIL(error, RSBG_ERROR_FORMAT, "it is cut short, after %zu bytes", size);
    memcpy(header, bytes, sizeof *header);
    header->version = be32toh(header->version);
    header->length = be32toh(header->length);

    uint64_t checksum = checksum_of(bytes, size - sizeof checksum);
    bool intact = memcmp(&checksum, bytes + size - sizeof checksum, sizeof checksum) == 0;
    size_t declared = (size_t)header->length + FRAME_SIZE;
    if (header->version > PROFILE_FORMAT_VERSION)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "it %shas the newer format version %u, and this library reads up to %d",
                    intact ? "" : "is damaged or ", header->version, PROFILE_FORMAT_VERSION);
    if (size != declared)
        return FAIL(error, RSBG_ERROR_FORMAT, "it is %s: it has %zu bytes, but declares %zu",
                    size < declared ? "cut short or damaged" : "damaged", size, declared);
    if (!intact)
        return FAIL(error, RSBG_ERROR_FORMAT, "it is damaged: its checksum does not match");
    return RSBG_OK;
}

rsbg_status profile_parse(rsbg_profile *profile, const void *bytes, size_t size, rsbg_error *error)
{
    struct header header;
    TRY(check_frame(&header, bytes, size, error));
    profile->format_version = (int)header.version;
    return profile_decode(profile, (const char *)bytes + sizeof header, header.length, error);
}

/* Stops early at what is no profile, so that a matrix named by mistake is not read whole. */
static rsbg_status read_content(struct buffer *buffer, FILE *file, rsbg_error *error)
{
    char piece[BUFSIZ];
    do {
        buffer_append(buffer, piece, fread(piece, 1, sizeof piece, file));
        if (ferror(file))
            return FAIL(error, RSBG_ERROR_IO, "%s", strerror(errno));
        if (buffer->incomplete)
            return OUT_OF_MEMORY(error, "its content");
        if (buffer->size > LARGEST_FILE)
            return FAIL(error, RSBG_ERROR_LIMIT, "it is past the limit of %d MiB",
                        LARGEST_FILE / MEBIBYTE);
    } while (!feof(file) && begins_like_a_profile(buffer->bytes, (size_t)buffer->size));
    return RSBG_OK;
}

static rsbg_status read_file(rsbg_profile *profile, const char *path, rsbg_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, RSBG_ERROR_IO, "%s", strerror(errno));
    struct buffer buffer = {0};
    rsbg_status status = read_content(&buffer, file, error);
    fclose(file);
    if (status == RSBG_OK)
        status = profile_parse(profile, buffer.bytes, (size_t)buffer.size, error);
    free(buffer.bytes);
    return status;
}

/* An empty profile that knows its file, or NULL. */
static rsbg_profile *profile_at(const char *path)
{
    rsbg_profile *profile = profile_create();
    if (profile && (profile->path = allocate(1, strlen(path) + 1))) {
        memcpy(profile->path, path, strlen(path) + 1);
        return profile;
    }
    profile_destroy(profile);
    return NULL;
}

rsbg_status profile_load(rsbg_profile **out, const char *path, rsbg_error *error)
{
    rsbg_error cause;
    *out = profile_at(path);
    if (!*out)
        return OUT_OF_MEMORY(error, "a profile");
    rsbg_status status = read_file(*out, path, &cause);
    if (status == RSBG_OK)
        return RSBG_OK;
    profile_destroy(*out);
    *out = NULL;
    return FAIL(error, status, "cannot read the profile %s: %s", path, cause.message);
}

static rsbg_status encode(struct buffer *buffer, const rsbg_profile *profile, rsbg_error *error)
{
    rsbg_record *content = record_create();
    profile_describe_nested(content, profile);
    TRY(record_finish(&content, content, error));
    struct header header = blank_header;
    buffer_append(buffer, &header, sizeof header);
    messagepack_append(buffer, content);
    record_destroy(content);
    if (buffer->incomplete)
        return OUT_OF_MEMORY(error, "a profile's content");
    if (buffer->size + FRAME_SIZE > LARGEST_FILE)
        return FAIL(error, RSBG_ERROR_LIMIT, "the profile would be past the limit of %d MiB",
                    LARGEST_FILE / MEBIBYTE);

    header.version = htobe32(PROFILE_FORMAT_VERSION);
    header.length = htobe32((uint32_t)((size_t)buffer->size - sizeof header));
    memcpy(buffer->bytes, &header, sizeof header);
    uint64_t checksum = checksum_of(buffer->bytes, (size_t)buffer->size);
    buffer_append(buffer, &checksum, sizeof checksum);
    return buffer->incomplete ? OUT_OF_MEMORY(error, "a profile's checksum") : RSBG_OK;
}

/* An empty file, as mktemp leaves it, holds nothing to lose. */
static rsbg_status read_previous(rsbg_profile *saved, rsbg_error *error)
{
    struct stat file;
    rsbg_error cause;
    if (stat(saved->path, &file) == 0 ? file.st_size == 0 : errno == ENOENT)
        return RSBG_OK;
    rsbg_status status = read_file(saved, saved->path, &cause);
    if (status != RSBG_OK)
        return FAIL(error, status, "cannot add to %s: %s", saved->path, cause.message);
    return RSBG_OK;
}

static rsbg_status write_revision(rsbg_profile *saved, struct replacement *replacement,
                                  rsbg_error *error)
{
    saved->format_version = PROFILE_FORMAT_VERSION;
    saved->revision++;
    struct buffer buffer = {0};
    rsbg_status status = encode(&buffer, saved, error);
    if (status == RSBG_OK)
        status = replacement_commit(replacement, buffer.bytes, (size_t)buffer.size, error);
    free(buffer.bytes);
    return status;
}

rsbg_status profile_save(rsbg_profile *profile, const char *path,
                         rsbg_status (*complete)(rsbg_profile *, rsbg_error *), rsbg_error *error)
{
    rsbg_profile *saved = profile_at(path);
    if (!saved)
        return OUT_OF_MEMORY(error, "a profile");
    struct replacement replacement;
    rsbg_status status = replacement_begin(&replacement, path, error);
    if (status == RSBG_OK) {
        status = read_previous(saved, error);
        status = status ? status : profile_merge(saved, profile, error);
        status = status ? status : complete(saved, error);
        status = status ? status : write_revision(saved, &replacement, error);
        replacement_end(&replacement);
    }
    if (status == RSBG_OK) {
        rsbg_profile before = *profile;
        *profile = *saved;
        *saved = before;
    }
    profile_destroy(saved);
    return status;
}
