/* The second half of making slices: how each names its columns, and where everything lies. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "gpu/cutting.h"
#include "gpu/hot.h"
#include "machine/team.h"

#include <stdlib.h>
#include <string.h>

struct builder {
    struct image *image;
    const struct blocking *blocking;
    const struct slicing *slicing;
    struct cutting *cutting;
    const int32_t *aliases; /* for each column, itself or ~n if it is the n-th hot one; or NULL */
};

/* A sorted set of up to MAX_PAGES columns. */
struct pages {
    int32_t *firsts;
    int count;
};

/* Searches on from `*at`, as columns come in rising order. Fails if there is no room. */
static bool pages_include(struct pages *pages, int *at, int32_t first)
{
    while (*at < pages->count && pages->firsts[*at] < first)
        ++*at;
    if (*at < pages->count && pages->firsts[*at] == first)
        return true;
    if (pages->count == MAX_PAGES)
        return false;
    memmove(pages->firsts + *at + 1, pages->firsts + *at,
            (size_t)(pages->count++ - *at) * sizeof first);
    pages->firsts[*at] = first;
    return true;
}

int find_diagonals(int32_t diagonals[MAX_PAGES], const struct pattern *pattern, int32_t row,
                   size_t value_size)
{
    struct pages set = {diagonals, 0};
    if (row > pattern->rows - SLICE_LANES)
        return 0;
    const int64_t *start = pattern->row_start + row;
    for (int lane = 0; lane < SLICE_LANES; lane++) {
        int at = 0;
        for (int64_t k = start[lane]; k < start[lane + 1]; k++)
            if (!pages_include(&set, &at, pattern->columns[k] - lane))
                return 0;
    }
    bool pays = (size_t)set.count * SLICE_LANES * value_size <
                (size_t)(start[SLICE_LANES] - start[0]) * (value_size + sizeof(uint16_t));
    return pays && diagonals[0] >= 0 && diagonals[set.count - 1] <= pattern->cols - SLICE_LANES
               ? set.count
               : 0;
}

static bool find_pages(struct pages *pages, const struct draft *draft, const struct pattern *blocks)
{
    for (int n = 0; n < draft->head.block_rows; n++) {
        struct span span = draft_span(draft, blocks, n);
        int at = 0;
        for (int64_t k = span.begin; k < span.end; k++)
            if (!pages_include(pages, &at, blocks->columns[k] & -PAGE_COLUMNS))
                return false;
    }
    return true;
}

static enum indexing choose_indexing(struct pages *pages, const struct builder *b,
                                     const struct draft *draft)
{
    const struct slice_head *head = &draft->head;
    if (b->blocking->variant.family->diagonals && !head->listed && head->block_rows == SLICE_LANES)
        pages->count =
            find_diagonals(pages->firsts, b->blocking->pattern, head->row, b->slicing->value_size);
    if (pages->count)
        return INDEXING_DIAGONAL;
    if (!b->aliases && find_pages(pages, draft, &b->blocking->blocks))
        return INDEXING_PAGED;
    pages->count = 0;
    return INDEXING_WIDE;
}

static int64_t words_before_indices(const struct slice_head *head)
{
    return head->pages + (head->listed ? (head->block_rows + 1) / 2 : 0) +
           (head->partial ? PIECE_WORDS : 0);
}

static void locate_rows(struct draft *draft, const struct blocking *blocking)
{
    struct slice_head *head = &draft->head;
    int32_t lowest = draft->block_rows[0];
    for (int n = 1; n < head->block_rows; n++) {
        head->listed |= draft->block_rows[n] != draft->block_rows[n - 1] + 1;
        lowest = (int32_t)min64(lowest, draft->block_rows[n]);
    }
    head->row = blocking_first_row(blocking, lowest);
}

/* Completes the head, but for its place, and counts the values and words. */
static void measure_slice(struct draft *draft, const struct builder *b)
{
    struct slice_head *head = &draft->head;
    int32_t firsts[MAX_PAGES];
    struct pages pages = {firsts, 0};
    int64_t blocks = 0;
    locate_rows(draft, b->blocking);
    for (int n = 0; n < head->block_rows; n++) {
        struct span span = draft_span(draft, &b->blocking->blocks, n);
        blocks += span.end - span.begin;
    }
    const enum indexing indexing = choose_indexing(&pages, b, draft);
    if (indexing == INDEXING_DIAGONAL)
        blocks = (int64_t)pages.count * SLICE_LANES;
    head->indexing = indexing & 3;
    head->pages = (uint8_t)pages.count;
    draft->values = blocks * head->height * b->blocking->variant.c;
    draft->words = words_before_indices(head) + (indexing == INDEXING_WIDE    ? blocks
                                                 : indexing == INDEXING_PAGED ? (blocks + 1) / 2
                                                                              : 0);
}

/* Where one slice is being written. */
struct target {
    struct pages pages;
    uint8_t *lengths;
    uint32_t *origin;
    void *indices;
};

static void write_diagonals(const struct target *target, const struct pattern *pattern, int32_t row)
{
    for (int lane = 0; lane < SLICE_LANES; lane++) {
        int step = 0;
        for (int64_t k = pattern->row_start[row + lane]; k < pattern->row_start[row + lane + 1];
             k++) {
            while (target->pages.firsts[step] < pattern->columns[k] - lane)
                step++;
            target->origin[step * SLICE_LANES + lane] = (uint32_t)k;
        }
        target->lengths[lane] = (uint8_t)target->pages.count;
    }
}

/* Block k of a block row goes to its lane k mod 2^split, in step k / 2^split. Counts the busy
 * lanes of each step. */
static void deal_blocks(int *busy, uint8_t *lengths, const struct draft *draft,
                        const struct pattern *blocks)
{
    const int split = draft->head.split;
    for (int n = 0; n < draft->head.block_rows; n++) {
        struct span span = draft_span(draft, blocks, n);
        for (int64_t k = 0; k < span.end - span.begin; k++) {
            busy[k >> split]++;
            lengths[(n << split) + k % (1 << split)]++;
        }
    }
}

static void write_index(struct target *target, const struct builder *b, int *page, int at,
                        int32_t column)
{
    if (!target->pages.count) {
        ((int32_t *)target->indices)[at] = b->aliases ? b->aliases[column] : column;
        return;
    }
    pages_include(&target->pages, page, column & -PAGE_COLUMNS);
    const uint16_t index = (uint16_t)(*page << PAGE_BITS | column % PAGE_COLUMNS);
    memcpy((uint16_t *)target->indices + at, &index, sizeof index);
}

static void write_blocks(struct target *target, const struct builder *b, const struct draft *draft)
{
    const struct pattern *blocks = &b->blocking->blocks;
    const int64_t height = draft->head.height, area = height * b->blocking->variant.c;
    int busy[MAX_DEPTH + 1] = {0}, before[MAX_DEPTH + 1] = {0}, placed[MAX_DEPTH + 1] = {0};
    deal_blocks(busy, target->lengths, draft, blocks);
    for (int step = 0; busy[step]; step++)
        before[step + 1] = before[step] + busy[step];
    for (int n = 0; n < draft->head.block_rows; n++) {
        struct span span = draft_span(draft, blocks, n);
        struct walk walk = walk_begin(b->blocking, draft->block_rows[n],
                                      draft->head.partial ? blocks->columns[span.begin] : 0);
        int page = 0;
        for (int64_t k = span.begin; k < span.end; k++) {
            const int64_t step = (k - span.begin) >> draft->head.split;
            const int rank = placed[step]++;
            write_index(target, b, &page, before[step] + rank, blocks->columns[k]);
            walk_block(&walk, blocks->columns[k], target->origin + before[step] * area + rank,
                       busy[step], busy[step] * height);
        }
    }
}

static void write_slice(const struct builder *b, const struct draft *draft, int64_t number)
{
    const struct slice_head *head = &draft->head;
    struct slice *slice = (struct slice *)b->image->arrays[ARRAY_SLICES] + number;
    uint32_t *words = (uint32_t *)b->image->arrays[ARRAY_WORDS] + draft->words;
    int32_t firsts[MAX_PAGES] = {0};
    struct target target = {{firsts, 0},
                            slice->lengths,
                            b->image->origin + draft->values,
                            words + words_before_indices(head)};
    slice->head = *head;
    choose_indexing(&target.pages, b, draft);
    memcpy(words, firsts, head->pages * sizeof *words);
    for (int n = 0; head->listed && n < head->block_rows; n++) {
        uint16_t offset =
            (uint16_t)(blocking_first_row(b->blocking, draft->block_rows[n]) - head->row);
        memcpy((uint16_t *)(words + head->pages) + n, &offset, sizeof offset);
    }
    if (head->partial)
        memcpy((uint32_t *)target.indices - PIECE_WORDS, &draft->piece, sizeof draft->piece);
    if (head->indexing == INDEXING_DIAGONAL)
        write_diagonals(&target, b->blocking->pattern, head->row);
    else
        write_blocks(&target, b, draft);
}

static rsbg_status place_slices(struct image *image, struct cutting *cutting, int threads,
                                rsbg_error *error)
{
    int64_t values = 0, words = 0;
    for (struct draft *draft = cutting->drafts; draft < cutting->drafts + cutting->count; draft++) {
        const int64_t own_values = round_up(draft->values, SLICE_ALIGNMENT);
        const int64_t own_words = round_up(draft->words, SLICE_ALIGNMENT);
        image->gaps += own_values - draft->values;
        draft->head.values = (uint32_t)((draft->values = values) / SLICE_ALIGNMENT);
        draft->head.words = (uint32_t)((draft->words = words) / SLICE_ALIGNMENT);
        values += own_values;
        words += own_words;
    }
    if (max64(values, words) / SLICE_ALIGNMENT > UINT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT, "%lld stored values are too many for a GPU",
                    (long long)values);
    image->slots = cutting->slots;
    image->gaps += OVERREAD;
    TRY(image_add_array(image, ARRAY_SLICES, cutting->count, sizeof(struct slice), error));
    TRY(image_add_array(image, ARRAY_WORDS, words + 1, sizeof(uint32_t), error));
    return image_add_origin(image, values + OVERREAD, threads, error);
}

static void measure_range(const void *context, int64_t begin, int64_t end)
{
    const struct builder *b = context;
    for (int64_t n = begin; n < end; n++)
        measure_slice(&b->cutting->drafts[n], b);
}

static void write_range(const void *context, int64_t begin, int64_t end)
{
    const struct builder *b = context;
    for (int64_t n = begin; n < end; n++)
        write_slice(b, &b->cutting->drafts[n], n);
}

static rsbg_status write_slices(const struct builder *b, int threads, rsbg_error *error)
{
    TRY(cutting_create(b->cutting, b->blocking, b->slicing, threads, error));
    team_loop_uneven(threads, b->cutting->count, 64, measure_range, b);
    TRY(place_slices(b->image, b->cutting, threads, error));
    team_loop_uneven(threads, b->cutting->count, 64, write_range, b);
    return RSBG_OK;
}

rsbg_status image_of_slices(struct image *image, const struct blocking *blocking,
                            const struct slicing *slicing, int threads, rsbg_error *error)
{
    struct cutting cutting = {0};
    int32_t *aliases = NULL;
    rsbg_status status = RSBG_OK;
    if (slicing->hot_columns)
        status = find_hot_columns(image, &aliases, blocking->pattern, slicing->hot_columns, error);
    if (status == RSBG_OK)
        status = write_slices(&(struct builder){image, blocking, slicing, &cutting, aliases},
                              threads, error);
    cutting_destroy(&cutting);
    free(aliases);
    return status;
}
