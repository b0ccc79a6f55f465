#include "io/lines.h"

#include "base/memory.h"

static bool add_mark(struct lines *lines, struct mark mark)
{
    if (lines->count && line_of_entry(lines, mark.entry) == mark.line)
        return true;
    if (!reserve(&lines->marks, &lines->capacity, lines->count + 1, sizeof mark))
        return false;
    lines->marks[lines->count++] = mark;
    return true;
}

bool lines_note(struct lines *lines, struct text text, struct mark start, bool dense)
{
    if (dense)
        return add_mark(lines, start);
    for (const char *at = text.begin; at < text.end; at = next_line(at, text.end), start.line++) {
        if (ends_data(*skip_blanks(at)))
            continue;
        if (!add_mark(lines, start))
            return false;
        start.entry++;
    }
    return true;
}

int64_t line_of_entry(const struct lines *lines, int64_t entry)
{
    const struct mark *mark = lines->marks + lines->count - 1;
    while (mark->entry > entry)
        mark--;
    return mark->line + (entry - mark->entry);
}
