// Buffered output. A failure sticks in the arena's diag and later writes do nothing, so a writer needs no
// checks: tl_output_close() tells. A file appears under its name only when it is complete.
#pragma once

#include "base/array.h"

#include <string.h>

typedef struct tl_output tl_output;

// Where the bytes go. A compressor is a sink that writes to another output.
typedef struct {
    bool (*write)(void *context, const uint8_t *bytes, size_t size);
    // Called once. `keep` is false when the work has failed. May be NULL.
    bool (*close)(void *context, bool keep);
    void *context;
} tl_sink;

struct tl_output {
    tl_arena *arena;
    tl_sink sink;
    uint8_t *start, *at, *end;
    uint64_t flushed;
    // Nothing more gets through: a write failed, or the reader of a pipe has left (which is no error).
    bool stopped;
};

// These return NULL on failure. The output lives in the arena, and must be closed before that is freed.
tl_output *tl_output_to_sink(tl_arena *arena, tl_sink sink);
tl_output *tl_output_to_descriptor(tl_arena *arena, int descriptor, const char *name);
tl_output *tl_output_to_memory(tl_arena *arena, tl_byte_array *bytes);
// `mode` is as for open(): 0666, or 0600 for a private file. "-" is standard output.
tl_output *tl_output_to_file(tl_arena *arena, const char *path, unsigned mode);
bool tl_is_standard_output(const char *path);

void tl_output_flush(tl_output *out);
// Completes the output, or discards it if the diag holds an error. Returns whether all is well.
bool tl_output_close(tl_output *out);

void tl_write_large(tl_output *out, const void *bytes, size_t size);
static inline void tl_write(tl_output *out, const void *bytes, size_t size) {
    if (TL_UNLIKELY(size > (size_t)(out->end - out->at))) {
        tl_write_large(out, bytes, size);
    } else if (size) {
        memcpy(out->at, bytes, size);
        out->at += size;
    }
}
static inline void tl_write_char(tl_output *out, char character) {
    tl_write(out, &character, 1);
}
static inline void tl_write_string(tl_output *out, const char *text) {
    tl_write(out, text, strlen(text));
}
void tl_write_integer(tl_output *out, int64_t value);
void tl_write_repeated(tl_output *out, const char *text, size_t times);
void tl_print(tl_output *out, const char *format, ...) TL_PRINTF(2, 3);

static inline uint64_t tl_output_size(const tl_output *out) {
    return out->flushed + (uint64_t)(out->at - out->start);
}
