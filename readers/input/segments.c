#include "readers/input/segments.h"

#include "base/text.h"
#include "readers/input/decompress.h"
#include "readers/input/sniff.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 18,
    COST_OF_OPENING = 16 << 10 // Counted as so many unpacked bytes, which bounds the number of tiny segments.
};

typedef struct {
    tl_segment_array segments;
    size_t opened;
    tl_arena scratch;   // The current segment's.
    tl_stream *current; // NULL after the last.
    tl_file_position own_position;
} joiner;

static bool ends_with_name(const char *path, size_t length, const char *name) {
    size_t size = strlen(name);
    if (length < size || memcmp(path + length - size, name, size) != 0) return false;
    return length == size || strchr("/\\", path[length - size - 1]);
}

static bool names_segment_folder(const char *path, size_t length) {
    return ends_with_name(path, length, TL_TRACE_SEGMENTS) ||
           ends_with_name(path, length, TL_SAMPLE_SEGMENTS);
}

bool tl_is_segment_folder(const char *path) {
    return names_segment_folder(path, strlen(path));
}

static bool is_segment_name(const char *name) {
    size_t digits = strspn(name, "0123456789");
    return digits && digits <= LONGEST_NUMBER && strcmp(name + digits, TL_SEGMENT_ENDING) == 0;
}

size_t tl_segment_folder_length(const char *path) {
    const char *name = tl_base_name(path);
    size_t length = name == path ? 0 : (size_t)(name - path) - 1;
    return is_segment_name(name) && names_segment_folder(path, length) ? length : 0;
}

uint64_t tl_segment_number(const char *path) {
    return strtoull(tl_base_name(path), NULL, 10);
}

static bool list_segments(tl_arena *arena, const char *path, tl_string_array *paths) {
    tl_os_folder *folder = tl_os_open_folder(path);
    if (!folder) return false;
    for (const char *name; tl_ok(arena->diag) && (name = tl_os_next_entry(folder));) {
        const char *segment = is_segment_name(name) ? tl_format(arena, "%s/%s", path, name) : NULL;
        if (segment) (void)TL_PUSH(arena, paths, segment);
    }
    tl_os_close_folder(folder);
    return tl_ok(arena->diag);
}

tl_file_info tl_segment_folder_info(tl_arena *scratch, const char *path) {
    tl_file_info whole = tl_os_path_info(path);
    tl_string_array paths = {0};
    list_segments(scratch, path, &paths);
    whole.size = 0;
    TL_EACH(const char *const, segment, &paths) {
        tl_file_info info = tl_os_path_info(*segment);
        whole.size += info.size;
        whole.modified_ns = TL_MAX(whole.modified_ns, info.modified_ns);
    }
    return whole;
}

static bool map_segment(tl_arena *arena, const char *path, tl_segment_array *segments) {
    int descriptor = tl_os_open_without_waiting(path);
    if (descriptor < 0) return errno == ENOENT || tl_fail_errno(arena->diag, "read", path);
    size_t size = (size_t)tl_os_file_info(descriptor).size;
    const uint8_t *bytes = size ? tl_map_file(arena, descriptor, size) : NULL;
    tl_os_close(descriptor);
    if (size && !bytes) return tl_fail_errno(arena->diag, "read", path);
    return TL_PUSH(arena, segments, (tl_segment){tl_segment_number(path), {bytes, size}});
}

bool tl_map_segments(tl_arena *arena, const char *folder, tl_segment_array *segments) {
    tl_string_array paths = {0};
    if (!list_segments(arena, folder, &paths)) return tl_fail_errno(arena->diag, "read", folder);
    TL_EACH(const char *const, path, &paths) {
        if (!map_segment(arena, *path, segments)) return false;
    }
    return true;
}

static void report(tl_stream *joined, uint64_t number, const char *problem) {
    tl_stream_problem(joined, "segment %" PRIu64 " %s", number, problem);
}

// The newest segment has no end while it is written, or if its recorder was killed. That counts as cut off.
static size_t read_segment(tl_stream *joined, uint8_t *buffer, size_t capacity) {
    joiner *self = joined->source;
    if (!self->current) return 0;
    size_t size = TL_MIN(tl_stream_fill(self->current, 1), capacity);
    if (size) return (size_t)tl_stream_read(self->current, buffer, size);
    bool is_unfinished =
        self->opened == self->segments.count && strstr(self->current->problem, TL_ENDS_EARLY);
    if (self->current->problem[0] && !is_unfinished)
        report(joined, self->segments.items[self->opened - 1].number, "is damaged");
    return 0;
}

static void close_segment(joiner *self) {
    if (self->current) tl_decompress_end(self->current);
    self->current = NULL;
    tl_arena_free(&self->scratch);
}

static bool open_segment(tl_stream *joined, const tl_segment *segment) {
    joiner *self = joined->source;
    self->scratch = tl_arena_new(joined->arena->diag);
    self->own_position.done += segment->compressed.size;
    tl_stream *compressed =
        tl_stream_of_memory(&self->scratch, joined->name, segment->compressed.data, segment->compressed.size);
    if (!compressed || !tl_count_unpacked(joined->position, COST_OF_OPENING)) return false;
    compressed->position = joined->position;
    if (!(self->current = tl_decompress_begin(&self->scratch, compressed, TL_CODEC_ZSTD))) return false;
    size_t size = TL_MIN(tl_stream_fill(self->current, TL_SNIFF_SIZE), TL_SNIFF_SIZE);
    if (tl_sniff((tl_bytes){self->current->at, size}).kind == TL_INPUT_NETTRACE) return true;
    report(joined, segment->number, "is damaged");
    return false;
}

static bool next_segment(tl_stream *joined) {
    joiner *self = joined->source;
    while (self->opened < self->segments.count && tl_ok(joined->arena->diag) && !joined->position->failure) {
        close_segment(self);
        const tl_segment *segment = &self->segments.items[self->opened++];
        if (self->opened > 1 && segment[-1].number + 1 < segment->number)
            report(joined, segment[-1].number + 1, "is missing");
        if (!open_segment(joined, segment)) continue;
        joined->at = joined->end = joined->buffer;
        joined->bytes_read = 0;
        joined->ended = false;
        return true;
    }
    close_segment(self);
    return false;
}

static int compare_segments(const void *left, const void *right) {
    const tl_segment *a = left, *b = right;
    return a->number != b->number ? TL_COMPARE(a->number, b->number)
                                  : TL_COMPARE(a->compressed.size, b->compressed.size);
}

// An archive may hold a file twice. The longer is the later.
static void order_segments(tl_segment_array *segments) {
    TL_SORT(segments, compare_segments);
    size_t kept = 0;
    TL_EACH(const tl_segment, segment, segments) {
        if (kept && segments->items[kept - 1].number == segment->number) kept--;
        segments->items[kept++] = *segment;
    }
    segments->count = kept;
}

tl_stream *tl_join_segments(tl_arena *arena, const char *name, tl_segment_array segments,
                            tl_file_position *position) {
    joiner *self = TL_NEW(arena, joiner, 1);
    tl_stream *joined = self ? tl_stream_new(arena, name, read_segment, self) : NULL;
    if (!joined) return NULL;
    order_segments(&segments);
    self->segments = segments;
    TL_EACH(const tl_segment, segment, &segments) self->own_position.total += segment->compressed.size;
    joined->position = position ? position : &self->own_position;
    joined->next_segment = next_segment;
    next_segment(joined);
    return joined;
}

void tl_end_segments(tl_stream *joined) {
    close_segment(joined->source);
}
