/* The line on which each entry stood, for messages that come when the text is gone. */
#ifndef RSBG_IO_LINES_H
#define RSBG_IO_LINES_H

#include "io/text.h"

/* An entry, and its line. Those after it stand on the next lines, up to the next mark. */
struct mark {
    int64_t entry, line;
};

struct lines {
    struct mark *marks; /* to be freed */
    int64_t count, capacity;
};

/* Notes a text that begins at `start`, and is `dense` if each of its lines is an entry. False if
 * memory ran out. */
bool lines_note(struct lines *lines, struct text text, struct mark start, bool dense);

int64_t line_of_entry(const struct lines *lines, int64_t entry);

#endif
