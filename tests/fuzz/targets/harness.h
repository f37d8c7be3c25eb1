// What the fuzz targets share: a scratch folder, and commands that run in this process with their output
// checked.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef struct {
    int status;
    const char *messages, *output;
    size_t size; // Of the output.
} fuzz_outcome;

// Aborts unless the file can be read.
tl_bytes fuzz_read_file(tl_arena *arena, const char *path);
// Makes an empty scratch folder the working directory, until the process exits.
void fuzz_enter_scratch(void);
void fuzz_write_file(const char *path, tl_bytes bytes);
// Runs a command line, split at spaces. Aborts on what no input may cause: a failure without a reason, JSON
// that does not parse, or a terminal escape.
fuzz_outcome fuzz_run_command(tl_arena *arena, const char *line);
// The same in two steps, unchecked. The first allocates nothing of its own, and returns the exit status.
int fuzz_call_command(const char *line);
fuzz_outcome fuzz_outcome_of(tl_arena *arena, int status);
_Noreturn void fuzz_abort(const char *expected);
static inline void fuzz_require(bool condition, const char *what) {
    if (!condition) fuzz_abort(what);
}
