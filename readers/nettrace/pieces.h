// Reads the undamaged blocks of a file on several threads. Each takes a piece of the file, hashes its stacks
// and decodes its events, and then hands them to the consumers in the file's order. The events of version 6
// are decoded only then, since they refer to tables that earlier blocks change.
#pragma once

#include "readers/nettrace/blocks.h"

typedef struct {
    tl_block_parser parse; // NULL for a kind that only its version's reader knows, or that we do not know.
    unsigned kind;         // Only in version 6.
    tl_cursor contents;
    size_t framed_size;
} tl_whole_block;

// What differs between the versions. Zero the last two fields.
typedef struct {
    // Whether the bytes, at this offset of the stream, begin with a whole block that needs no care.
    bool (*frame)(tl_bytes bytes, uint64_t offset, tl_whole_block *block);
    tl_block_result (*parse_own)(void *context, const tl_whole_block *block); // For a block without `parse`.
    void *context;
    // Takes note of what came of parsing a block. False for TL_BLOCK_STOP.
    bool (*account)(tl_block_reader *reader, const tl_whole_block *block, tl_block_result result);

    uint64_t next_try, pause; // An offset of the stream, and how far it lies beyond the last try.
} tl_piece_reading;

// Call it before each block. It does nothing unless the rest of the stream can be read in pieces, and is long
// enough to gain by it. Otherwise it leaves the stream at the first block that needs care: the last, one that
// is badly framed, or a huge one. False if the reading is to stop, as with TL_BLOCK_STOP.
bool tl_read_pieces(tl_block_reader *reader, tl_stream *stream, tl_piece_reading *reading);
