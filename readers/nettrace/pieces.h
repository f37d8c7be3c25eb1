// Reads the undamaged blocks of a file of version 4 or 5 on several threads. Each takes a piece of the file,
// decodes its events and hashes its stacks, and then hands them to the consumers in the file's order.
#pragma once

#include "readers/nettrace/blocks.h"

// Whether the rest of the stream can be read in that way, and is long enough to gain by it.
bool tl_can_read_pieces(const tl_block_reader *reader, const tl_stream *stream);
// Leaves the stream at the first block that needs care: the last, one that is badly framed, or a huge one.
// False if the reading is to stop, as with TL_BLOCK_STOP.
bool tl_read_pieces(tl_block_reader *reader, tl_stream *stream);
