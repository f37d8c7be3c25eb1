// The framing of nettrace versions 4 and 5: FastSerialization objects, each holding one block.
#pragma once

#include "readers/nettrace/blocks.h"

// The stream is just after the "Nettrace" magic.
bool tl_read_framed_objects(tl_block_reader *reader, tl_stream *stream);
// The fields that open the Trace block in every version. False if they are impossible.
bool tl_read_trace_fields(tl_block_reader *reader, tl_cursor *cursor);

typedef struct {
    tl_block_parser parse; // NULL for a kind that we do not know.
    tl_cursor contents;
    size_t framed_size; // From its opening to its end tag.
} tl_whole_block;

// Whether the bytes, at this offset of the stream, begin with a whole block of a known kind, which would be
// framed alike whether or not damage came before it.
bool tl_frame_whole_block(tl_bytes bytes, uint64_t offset, tl_whole_block *block);
// Takes note of what came of parsing a block. False for TL_BLOCK_STOP.
bool tl_account_for_block(tl_block_reader *reader, const tl_whole_block *block, tl_block_result result);
