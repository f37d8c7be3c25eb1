// Records two commands in pairs, into a folder that `diff` reads as one comparison.
#pragma once

#include "model/comparison.h"
#include "readers/input/pairs_file.h"
#include "recorder/record.h"

typedef struct {
    const char *folder;
    const char *commands[TL_SIDES]; // For the shell.
    tl_record_options record;       // Without a command or a folder. Its duration bounds each command.
    tl_pairs_file file;
    size_t count; // Of whole pairs.
} tl_pairs;

// The folder must be new or empty.
bool tl_check_pairs_folder(tl_diag *diag, const tl_pairs *pairs);
// Runs both commands in a random order. A pair is kept only whole, so nothing is added if `*interrupted`.
bool tl_record_pair(tl_diag *diag, tl_pairs *pairs, bool *interrupted);
bool tl_write_pairs_file(tl_diag *diag, const tl_pairs *pairs);
