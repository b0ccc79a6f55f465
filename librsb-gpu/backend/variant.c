#include "backend/variant.h"

#include <stdio.h>
#include <string.h>

void variant_name(char name[NAME_SIZE], struct variant variant)
{
    struct format format = variant.format;
    char stem[NAME_SIZE / 2];
    if (variant.mixed || format.encoding != ENCODING_BLOCKS)
        snprintf(stem, sizeof stem, "%s", variant.mixed ? "mixed" : format_name(format));
    else
        snprintf(stem, sizeof stem, "%s%cx%c", format.grouped ? "groups-" : "", '0' + format.r,
                 '0' + format.c);
    snprintf(name, NAME_SIZE, "%s%s%s%s", stem, variant.storage.triangle ? "-sym" : "",
             variant.storage.transposed ? "-stored" : "", variant.storage.packed ? "-packed" : "");
}

static bool is_named(struct variant variant, const char *name)
{
    char own[NAME_SIZE];
    variant_name(own, variant);
    return strcmp(own, name) == 0;
}

static bool find_format(struct variant *variant, const char *name)
{
    const struct format others[] = {FORMAT_CSR, FORMAT_COO, FORMAT_SLICES, FORMAT_ELL,
                                    FORMAT_DIAGONALS};
    for (int k = 0; k < COUNT_OF(others); k++) {
        variant->format = others[k];
        if (is_named(*variant, name))
            return true;
    }
    const char *cross = strchr(name, 'x');
    if (!cross || cross == name)
        return false;
    int r = cross[-1] - '0', c = cross[1] - '0';
    variant->format = name[0] == 'g' ? FORMAT_GROUPS(r, c) : FORMAT_GRID(r, c);
    return r >= 1 && r <= MAX_BLOCK && c >= 1 && c <= MAX_BLOCK && is_named(*variant, name);
}

bool variant_parse(struct variant *variant, const char *name, const rsbg_matrix *matrix)
{
    struct storage storage = {strstr(name, "-sym"), strstr(name, "-stored"),
                              strstr(name, "-packed")};
    *variant = (struct variant){FORMAT_SLICES, strstr(name, "mixed"), storage};
    if (storage.triangle &&
        (matrix->symmetry == SYMMETRY_GENERAL || storage.transposed || storage.packed))
        return false;
    return find_format(variant, name);
}
