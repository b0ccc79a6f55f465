/* The data lines that one thread parses at a time. */
#ifndef RSBG_IO_PIECE_H
#define RSBG_IO_PIECE_H

#include "io/entries.h"
#include "io/header.h"

struct piece {
    struct text text;
    struct triplets found; /* an array's indices are not filled in */
    int64_t lines;    /* that were passed, which after a failure is those before the faulty one */
    rsbg_error fault; /* its status is RSBG_OK if there is none; the message has no line number */
};

/* More than `room` entries are a fault. `found` must have space for all that the text can hold. */
void piece_parse(struct piece *piece, const struct header *header, int64_t room);

/* The shortest entry is a digit and a line end. */
static inline int64_t piece_most_entries(struct text text)
{
    return (text.end - text.begin) / 2 + 1;
}

#endif
