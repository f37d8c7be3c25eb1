#include "base/output.h"

#include "base/os/file.h"
#include "base/os/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFER_SIZE = 128 << 10,
    NAME_ATTEMPTS = 100
};

typedef struct {
    tl_diag *diag;
    int descriptor;
    bool owned;
    const char *name;
    const char *temporary, *target; // NULL unless the file is renamed into place.
} file_sink;

typedef struct {
    tl_arena *arena;
    tl_byte_array *bytes;
} memory_sink;

tl_output *tl_output_to_sink(tl_arena *arena, tl_sink sink) {
    tl_output *out = TL_NEW(arena, tl_output, 1);
    uint8_t *buffer = out ? tl_block_resize(arena, NULL, BUFFER_SIZE, 1) : NULL;
    if (!buffer) {
        if (sink.close) sink.close(sink.context, false);
        return NULL;
    }
    *out =
        (tl_output){.arena = arena, .sink = sink, .start = buffer, .at = buffer, .end = buffer + BUFFER_SIZE};
    return out;
}

static bool write_file(void *context, const uint8_t *bytes, size_t size) {
    file_sink *file = context;
    if (tl_os_write_all(file->descriptor, bytes, size)) return true;
    return errno != EPIPE && tl_fail_errno(file->diag, "write", file->name);
}

static bool close_file(void *context, bool keep) {
    file_sink *file = context;
    if (file->owned && !tl_os_close(file->descriptor)) keep = tl_fail_errno(file->diag, "write", file->name);
    if (!file->temporary) return keep;
    if (keep && !tl_os_replace(file->temporary, file->target))
        keep = tl_fail_errno(file->diag, "write", file->name);
    if (!keep) tl_os_remove(file->temporary);
    return keep;
}

tl_output *tl_output_to_descriptor(tl_arena *arena, int descriptor, const char *name) {
    file_sink *file = TL_NEW(arena, file_sink, 1);
    if (!file) return NULL;
    *file = (file_sink){.diag = arena->diag, .descriptor = descriptor, .name = name};
    return tl_output_to_sink(arena, (tl_sink){write_file, close_file, file});
}

// The temporary file is hidden, so that nothing that reads the folder meanwhile takes it for a result.
static bool open_temporary(tl_arena *arena, file_sink *file, unsigned mode) {
    char *resolved = tl_os_real_path(file->name); // Write through a link instead of replacing it.
    file->target = tl_copy_string(arena, resolved ? resolved : file->name);
    free(resolved);
    if (!file->target) return false;
    int folder_length = (int)tl_os_folder_length(file->target);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        file->temporary = tl_format(arena, "%.*s.tracelift-%u-%d", folder_length, file->target,
                                    tl_os_process_id(), attempt);
        if (!file->temporary) return false;
        file->descriptor = tl_os_create(file->temporary, mode);
        if (file->descriptor >= 0 || errno != EEXIST) break;
    }
    return file->descriptor >= 0;
}

bool tl_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

tl_output *tl_output_to_file(tl_arena *arena, const char *path, unsigned mode) {
    if (tl_is_standard_output(path))
        return tl_output_to_descriptor(arena, TL_STANDARD_OUTPUT, "standard output");
    file_sink *file = TL_NEW(arena, file_sink, 1);
    if (!file) return NULL;
    *file = (file_sink){.diag = arena->diag, .owned = true, .name = path};
    tl_file_kind kind = tl_os_path_info(path).kind;
    bool special = kind != TL_FILE_MISSING && kind != TL_FILE_REGULAR;
    if (special) file->descriptor = tl_os_open_for_writing(path);
    if (special ? file->descriptor < 0 : !open_temporary(arena, file, mode)) {
        tl_fail_errno(arena->diag, "write", path);
        return NULL;
    }
    return tl_output_to_sink(arena, (tl_sink){write_file, close_file, file});
}

static bool write_memory(void *context, const uint8_t *bytes, size_t size) {
    memory_sink *memory = context;
    if (!TL_RESERVE(memory->arena, memory->bytes, size + 1)) return false;
    memcpy(memory->bytes->items + memory->bytes->count, bytes, size);
    memory->bytes->count += size;
    memory->bytes->items[memory->bytes->count] = '\0';
    return true;
}

tl_output *tl_output_to_memory(tl_arena *arena, tl_byte_array *bytes) {
    memory_sink *memory = TL_NEW(arena, memory_sink, 1);
    if (!memory) return NULL;
    *memory = (memory_sink){arena, bytes};
    return tl_output_to_sink(arena, (tl_sink){write_memory, NULL, memory});
}

void tl_output_flush(tl_output *out) {
    size_t size = (size_t)(out->at - out->start);
    if (size && !out->stopped) out->stopped = !out->sink.write(out->sink.context, out->start, size);
    out->flushed += size;
    out->at = out->start;
}

bool tl_output_close(tl_output *out) {
    if (tl_ok(out->arena->diag)) tl_output_flush(out);
    if (out->sink.close) out->sink.close(out->sink.context, tl_ok(out->arena->diag));
    out->stopped = true;
    return tl_ok(out->arena->diag);
}

void tl_write_large(tl_output *out, const void *bytes, size_t size) {
    for (const uint8_t *rest = bytes; size;) {
        if (out->at == out->end) tl_output_flush(out);
        size_t part = TL_MIN(size, (size_t)(out->end - out->at));
        memcpy(out->at, rest, part);
        out->at += part;
        rest += part;
        size -= part;
    }
}

void tl_write_integer(tl_output *out, int64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[--first] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0) digits[--first] = '-';
    tl_write(out, digits + first, sizeof digits - first);
}

void tl_write_repeated(tl_output *out, const char *text, size_t times) {
    for (size_t i = 0; i < times; i++) tl_write_string(out, text);
}

void tl_print(tl_output *out, const char *format, ...) {
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    if ((size_t)length < sizeof small) {
        tl_write(out, small, (size_t)length);
        return;
    }
    char *large = TL_BLOCK(out->arena, char, (size_t)length + 1);
    if (!large) return;
    va_start(arguments, format);
    vsnprintf(large, (size_t)length + 1, format, arguments);
    va_end(arguments);
    tl_write(out, large, (size_t)length);
    tl_block_free(out->arena, large);
}
