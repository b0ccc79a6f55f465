#include "method/variant.h"

#include <string.h>

enum { SHAPES = MAX_BLOCK * MAX_BLOCK };

static const char *const transform_suffixes[TRANSFORM_COUNT] = {"-reordered", "-sym", "-stored",
                                                                "-packed"};

const char *const codec_names[CODEC_COUNT] = {"none", "constant", "table", "float", "rounded"};

static bool has_shape(const struct encoding *encoding, int r, int c)
{
    switch (encoding->shapes) {
    case SHAPES_ONE:
        return r == (encoding->height ? encoding->height : 1) && c == 1;
    case SHAPES_SQUARE:
        return r > 1 && c == r;
    case SHAPES_SQUARE_OR_TALL:
        return r > 1 && (c == r || c == 1);
    default:
        return true;
    }
}

static bool belongs(const struct encoding *encoding, const struct variants *variants)
{
    const enum triangles unfit =
        variants->transforms & TRANSFORM_MIRROR ? TRIANGLES_BOTH : TRIANGLES_ONE;
    return encoding->triangles != unfit &&
           (!encoding->vendor || strcmp(encoding->vendor, variants->kind) == 0);
}

bool variants_next(struct variant *variant, struct variants *variants)
{
    for (const struct encoding *encoding;
         (encoding = variants->encodings[variants->place / SHAPES]);) {
        const int shape = variants->place++ % SHAPES;
        *variant = (struct variant){encoding, shape / MAX_BLOCK + 1, shape % MAX_BLOCK + 1,
                                    .transforms = variants->transforms};
        if (has_shape(encoding, variant->r, variant->c) && belongs(encoding, variants))
            return true;
    }
    return false;
}

static char *append(char *end, const char *text)
{
    return text ? stpcpy(end, text) : end;
}

void variant_name(char name[NAME_SIZE], struct variant variant)
{
    const struct encoding *encoding = variant.encoding;
    const char shape[] = {(char)('0' + variant.r), 'x', (char)('0' + variant.c), '\0'};
    char *end = append(name, encoding->prefix);
    end = append(end, encoding->shapes == SHAPES_ONE ? "" : shape);
    end = append(end, encoding->suffix);
    for (int n = 0; n < TRANSFORM_COUNT; n++)
        if (variant.transforms >> n & 1)
            end = append(end, transform_suffixes[n]);
    if (variant.codec)
        append(append(end, "-"), codec_names[variant.codec]);
}

static enum codec codec_in(const char *name)
{
    enum codec codec = CODEC_COUNT - 1;
    while (codec && !strstr(name, codec_names[codec]))
        codec--;
    return codec;
}

bool variant_parse(struct variant *variant, const char *name, struct variants variants)
{
    variants.transforms = 0;
    for (int n = 0; n < TRANSFORM_COUNT; n++)
        variants.transforms |= strstr(name, transform_suffixes[n]) ? 1U << n : 0;
    while (*name && variants_next(variant, &variants)) {
        char known[NAME_SIZE];
        variant->codec = codec_in(name);
        variant_name(known, *variant);
        if (strcmp(known, name) == 0)
            return true;
    }
    return false;
}
