// The file that makes a folder one comparison, with its recordings in base/ and new/. docs/comparing.md
// describes it.
#pragma once

#include "base/array.h"

#define TL_PAIRS_FILE "comparison.json"
#define TL_PAIRS_FORMAT "tracelift-comparison"

enum {
    TL_PAIRS_VERSION = 1
};

typedef struct {
    const char *name, *value; // A switch has no value.
} tl_stored_option;

typedef struct {
    double error_share; // The part of the error rate that earlier looks at the recordings have left for this
                        // one.
    TL_ARRAY(tl_stored_option) options;
} tl_pairs_file;

// `*found` is false, and that is no error, when the folder has no such file or another program's.
bool tl_read_pairs_file(tl_arena *arena, const char *folder, tl_pairs_file *file, bool *found);
