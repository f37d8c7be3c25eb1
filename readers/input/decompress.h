// zstd and gzip as streams, decompressed on a thread of their own.
#pragma once

#include "readers/input/stream.h"

#define TL_ENDS_EARLY "it ends early" // Part of the problem of a stream whose last frame is unfinished.

typedef enum {
    TL_CODEC_ZSTD,
    TL_CODEC_GZIP
} tl_codec;

// `compressed` belongs to the new stream's thread until tl_decompress_end(). NULL on failure.
tl_stream *tl_decompress_begin(tl_arena *arena, tl_stream *compressed, tl_codec codec);
void tl_decompress_end(tl_stream *stream);
