// An output that compresses on its own thread. Equal bytes in give equal bytes out, however they are written.
#pragma once

#include "base/output.h"

typedef enum {
    TL_COMPRESSION_GZIP,
    TL_COMPRESSION_ZSTD,
    // zstd for long runs of small records, such as a heap walk: there it is twice as fast, and smaller too.
    TL_COMPRESSION_ZSTD_RECORDS
} tl_compression;

// Takes over `into`: closing the result closes that too, and so does a failure here, which returns NULL.
// `into` may be NULL, after a failure of its own. It is written only from the caller's thread.
tl_output *tl_output_compressed(tl_output *into, tl_compression compression);
