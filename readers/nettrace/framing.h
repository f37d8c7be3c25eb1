// The framing of nettrace versions 4 and 5: FastSerialization objects, each holding one block.
#pragma once

#include "readers/nettrace/blocks.h"

// The stream is just after the "Nettrace" magic.
bool tl_read_framed_objects(tl_block_reader *reader, tl_stream *stream);
// The fields that open the Trace block in every version. False if they are impossible.
bool tl_read_trace_fields(tl_block_reader *reader, tl_cursor *cursor);
