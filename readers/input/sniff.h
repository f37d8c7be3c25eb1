// Tells what a file is from its first bytes, never from its name.
#pragma once

#include "base/cursor.h"

enum {
    TL_SNIFF_SIZE = 512
};

typedef enum {
    TL_INPUT_NETTRACE,
    TL_INPUT_GCDUMP,
    TL_INPUT_PPROF,
    TL_INPUT_OTHER,
    // Containers; a visitor sees only what they hold.
    TL_INPUT_ZSTD,
    TL_INPUT_GZIP,
    TL_INPUT_ARCHIVE,
} tl_input_kind;

typedef struct {
    tl_input_kind kind;
    // For TL_INPUT_OTHER: "is a ... Do this instead.", to follow the file's name.
    const char *refusal;
    bool is_foreign_capture; // A profiler's file, but of a format that we do not read.
} tl_sniffed;

tl_sniffed tl_sniff(tl_bytes start);
