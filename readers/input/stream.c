#include "readers/input/stream.h"

#include "base/os/file.h"
#include "base/units.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

// Small enough that what was just read is still in the processor's cache when it is parsed.
enum {
    WINDOW_SIZE = 256 << 10
};

// Captures compress 5 to 10 times.
enum {
    FREELY_UNPACKED = 256 << 20,
    MOST_EXPANSION = 200
};

typedef struct {
    int descriptor;
    tl_file_position position;
} file_source;

tl_stream *tl_stream_new(tl_arena *arena, const char *name, size_t (*read)(tl_stream *, uint8_t *, size_t),
                         void *source) {
    tl_stream *stream = TL_NEW(arena, tl_stream, 1);
    uint8_t *buffer = stream ? tl_block_resize(arena, NULL, WINDOW_SIZE, 1) : NULL;
    if (!buffer) return NULL;
    *stream = (tl_stream){.at = buffer,
                          .end = buffer,
                          .name = name,
                          .read = read,
                          .source = source,
                          .arena = arena,
                          .buffer = buffer,
                          .capacity = WINDOW_SIZE};
    return stream;
}

static size_t read_file(tl_stream *stream, uint8_t *buffer, size_t capacity) {
    file_source *file = stream->source;
    int64_t size = tl_os_read(file->descriptor, buffer, capacity);
    if (size < 0) return tl_stream_problem(stream, "reading failed: %s", strerror(errno));
    file->position.done += (uint64_t)size;
    return (size_t)size;
}

tl_stream *tl_stream_of_descriptor(tl_arena *arena, const char *name, int descriptor) {
    file_source *file = TL_NEW(arena, file_source, 1);
    tl_stream *stream = file ? tl_stream_new(arena, name, read_file, file) : NULL;
    if (!stream) return NULL;
    file->descriptor = descriptor;
    tl_file_info info = tl_os_file_info(descriptor);
    if (info.kind == TL_FILE_REGULAR) file->position.total = info.size;
    stream->position = &file->position;
    return stream;
}

tl_stream *tl_stream_of_memory(tl_arena *arena, const char *name, const void *bytes, size_t size) {
    tl_stream *stream = TL_NEW(arena, tl_stream, 1);
    tl_cursor all = tl_cursor_of(bytes, size);
    if (stream)
        *stream = (tl_stream){
            .at = all.at, .end = all.end, .name = name, .arena = arena, .bytes_read = size, .ended = true};
    return stream;
}

size_t tl_stream_refill(tl_stream *stream, size_t size) {
    size_t available = (size_t)(stream->end - stream->at);
    if (stream->ended) return available;
    memmove(stream->buffer, stream->at, available);
    while (available < size && !stream->ended) {
        // Leave room, or a reader that looks far ahead would move the whole window at each small step.
        if (available > stream->capacity - stream->capacity / 4) {
            uint8_t *grown = tl_block_resize(stream->arena, stream->buffer, stream->capacity, 2);
            stream->ended = !grown;
            if (!grown) break;
            stream->buffer = grown;
            stream->capacity *= 2;
        }
        size_t added = stream->read(stream, stream->buffer + available, stream->capacity - available);
        stream->ended = added == 0;
        stream->bytes_read += added;
        available += added;
    }
    stream->at = stream->buffer;
    stream->end = stream->buffer + available;
    if (stream->shows_progress && stream->position &&
        !tl_progress(stream->arena->diag, "Reading", stream->position->done, stream->position->total))
        stream->ended = true;
    return available;
}

uint64_t tl_stream_read(tl_stream *stream, void *to, uint64_t size) {
    uint64_t done = 0;
    for (size_t available; done < size && (available = tl_stream_fill(stream, 1));) {
        size_t part = (size_t)TL_MIN(available, size - done);
        if (to) memcpy((uint8_t *)to + done, stream->at, part);
        stream->at += part;
        done += part;
    }
    return done;
}

uint64_t tl_stream_left_in_file(const tl_stream *stream) {
    uint64_t size = stream->read == read_file && !stream->ended ? stream->position->total : 0;
    return size - TL_MIN(tl_stream_offset(stream), size);
}

bool tl_stream_go_back_to(tl_stream *stream, uint64_t offset) {
    file_source *file = stream->source;
    stream->at = stream->end;
    if (!tl_os_seek_back(file->descriptor, stream->bytes_read - offset)) {
        tl_stream_problem(stream, "reading failed: %s", strerror(errno));
        stream->ended = true;
        return false;
    }
    file->position.done = stream->bytes_read = offset;
    return true;
}

size_t tl_stream_read_directly(tl_stream *stream, uint8_t *to, size_t size) {
    size_t count = stream->read(stream, to, size);
    stream->bytes_read += count;
    return count;
}

bool tl_stream_read_all(tl_stream *stream, tl_arena *arena, size_t limit, tl_bytes *bytes) {
    tl_byte_array all = {0};
    for (size_t available = 1; available;) {
        available = tl_stream_fill(stream, 1);
        if (available > limit - all.count)
            return tl_fail(arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                           "%s is over %s, more than such a file holds. Check that it is the right file.",
                           stream->name, tl_show_bytes((int64_t)limit).text);
        if (!TL_RESERVE(arena, &all, available + 1)) return false;
        all.count += (size_t)tl_stream_read(stream, all.items + all.count, available);
        all.items[all.count] = '\0';
    }
    *bytes = (tl_bytes){all.items, all.count};
    return true;
}

bool tl_count_unpacked(tl_file_position *position, size_t size) {
    uint64_t unpacked = atomic_fetch_add(&position->unpacked, size) + size, packed = position->done;
    if (unpacked > FREELY_UNPACKED && (unpacked - FREELY_UNPACKED) / MOST_EXPANSION > packed)
        position->failure = TL_ERROR_LIMIT_EXCEEDED;
    return !position->failure;
}

uint64_t tl_most_unpacked(const tl_file_position *position) {
    return position->total ? FREELY_UNPACKED + position->total * MOST_EXPANSION : UINT64_MAX;
}

bool tl_check_unpacking(tl_diag *diag, const tl_stream *stream) {
    tl_error_code failure = stream->position->failure;
    if (!failure) return true;
    diag->error = TL_OK;
    if (failure == TL_ERROR_OUT_OF_MEMORY)
        return tl_fail(diag, failure,
                       "out of memory while unpacking %s. Raise the memory limit, or unpack it first.",
                       stream->name);
    return tl_fail(
        diag, failure,
        "%s unpacks to over %d times its size, as a decompression bomb does. If you trust it, unpack it "
        "first.",
        stream->name, MOST_EXPANSION);
}

size_t tl_stream_problem(tl_stream *stream, const char *format, ...) {
    if (stream->problem[0]) return 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(stream->problem, sizeof stream->problem, format, arguments);
    va_end(arguments);
    return 0;
}
