// A window that slides over a file, a pipe, or the output of a decompressor. The whole is never held.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

#include <stdatomic.h>

typedef struct tl_stream tl_stream;

// How far the underlying file has been read and unpacked, possibly by other threads.
typedef struct {
    _Atomic uint64_t done;
    uint64_t total; // 0 for a pipe.
    _Atomic uint64_t unpacked;
    _Atomic tl_error_code failure; // Why unpacking stopped, if it is no damage: a limit, or memory.
} tl_file_position;

struct tl_stream {
    const uint8_t *at, *end; // The window. Consume bytes by advancing `at`.
    const char *name;
    // Why the source ended early; empty if it did not. Sources may run on another thread, so they leave the
    // diag alone, and whoever opened the stream reports this.
    char problem[160];

    // Returns 0 at the end.
    size_t (*read)(tl_stream *stream, uint8_t *buffer, size_t capacity);
    // NULL unless the stream is made of segments. It then ends with each, and this starts it again at offset
    // 0 of the next. False if there is none.
    bool (*next_segment)(tl_stream *stream);
    void *source;
    tl_arena *arena;
    uint8_t *buffer;
    size_t capacity;
    uint64_t bytes_read;
    bool ended;
    tl_file_position *position;
    bool shows_progress;
};

// The streams live in the arena; these return NULL on failure.
tl_stream *tl_stream_new(tl_arena *arena, const char *name, size_t (*read)(tl_stream *, uint8_t *, size_t),
                         void *source);
// The caller keeps the descriptor.
tl_stream *tl_stream_of_descriptor(tl_arena *arena, const char *name, int descriptor);
// The bytes are borrowed.
tl_stream *tl_stream_of_memory(tl_arena *arena, const char *name, const void *bytes, size_t size);

size_t tl_stream_refill(tl_stream *stream, size_t size);
// Widens the window to at least `size` bytes, unless the stream (or memory: see the diag) ends first.
// Returns the window's size. The window may move. Memory grows with the bytes that arrive, not with `size`.
static inline size_t tl_stream_fill(tl_stream *stream, size_t size) {
    size_t available = (size_t)(stream->end - stream->at);
    return available >= size ? available : tl_stream_refill(stream, size);
}
// The offset of `at`.
static inline uint64_t tl_stream_offset(const tl_stream *stream) {
    return stream->bytes_read - (uint64_t)(stream->end - stream->at);
}

// Copies up to `size` bytes out (or skips them, if `to` is NULL) and returns how many there were.
uint64_t tl_stream_read(tl_stream *stream, void *to, uint64_t size);
// For a reader with buffers of its own. These work on a stream over a regular file, which alone has bytes
// left in its file. They leave the diag alone.
uint64_t tl_stream_left_in_file(const tl_stream *stream);
// Empties the window, and goes on from an offset that is not beyond it. If that fails, the stream ends.
bool tl_stream_go_back_to(tl_stream *stream, uint64_t offset);
// Needs an empty window.
size_t tl_stream_read_directly(tl_stream *stream, uint8_t *to, size_t size);
// The rest of the stream, in `arena`, followed by a terminator. Fails when it is longer than `limit`.
bool tl_stream_read_all(tl_stream *stream, tl_arena *arena, size_t limit, tl_bytes *bytes);
// Counts bytes that came out of a container. False once the file has unpacked to more than any capture does.
bool tl_count_unpacked(tl_file_position *position, size_t size);
// The most bytes that the whole file may unpack to. A pipe has no known size, and so no such bound.
uint64_t tl_most_unpacked(const tl_file_position *position);
// If a limit or lack of memory stopped the unpacking, this makes that the diag's error and returns false. It
// replaces any error that a parser reported for the missing bytes.
bool tl_check_unpacking(tl_diag *diag, const tl_stream *stream);
// Keeps the first problem. Returns 0, for a source to pass on.
size_t tl_stream_problem(tl_stream *stream, const char *format, ...) TL_PRINTF(2, 3);
