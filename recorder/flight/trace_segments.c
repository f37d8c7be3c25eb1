#include "recorder/flight/trace_segments.h"

#include "base/os/thread.h"
#include "base/os/time.h"
#include "base/units.h"
#include "recorder/flight/overlap.h"
#include "recorder/flight/segment_file.h"

#include <math.h>
#include <stdlib.h>

enum {
    TAG_NULL = 1,
    TAG_END = 6,
    BLOCK_VERSION = 2,
    ALIGNMENT = 4,
    LONGEST_HEADER = 160,
    // The header ends with a date, the time in ticks, the ticks per second, four more numbers and a tag.
    DATE_FROM_END = 49,
    FREQUENCY_FROM_END = 25
};

typedef struct {
    tl_raw_kind kind;
    tl_bytes contents;
} raw_block;

typedef struct {
    tl_arena arena;
    TL_ARRAY(raw_block) blocks;
} block_list;

// What the session has sent that a new segment needs.
typedef struct {
    uint8_t header[LONGEST_HEADER];
    size_t header_size;          // 0 until it has come.
    block_list metadata, stacks; // The stacks are those since the last sequence point.
} prologue;

struct tl_trace_segments {
    tl_os_monitor *lock; // Guards all the rest.
    tl_diag diag;
    const char *folder;
    prologue prologue;
    bool awaits_header;
    tl_overlap overlap;

    uint64_t number; // Of the segment being written, or of the one that the awaited header begins.
    int64_t start;   // 0 leaves the session's own.
    tl_arena segment_arena;
    tl_output *out; // NULL until the first header has come.
};

static void keep_block(block_list *list, raw_block block) {
    block.contents.data = (const uint8_t *)tl_copy(&list->arena, block.contents.data, block.contents.size);
    if (block.contents.data) (void)TL_PUSH(&list->arena, &list->blocks, block);
}

static void empty_list(tl_trace_segments *self, block_list *list) {
    tl_arena_free(&list->arena);
    *list = (block_list){.arena = tl_arena_new(&self->diag)};
}

static void forget_overlap(tl_trace_segments *self) {
    tl_arena_free(&self->overlap.arena);
    self->overlap = (tl_overlap){.arena = tl_arena_new(&self->diag)};
}

static uint64_t ticks_at(const prologue *from, int64_t ns) {
    int64_t frequency = tl_load_i64(from->header + from->header_size - FREQUENCY_FROM_END);
    if (frequency == TL_NS_PER_SECOND) return (uint64_t)ns;
    return (uint64_t)llround((double)ns * ((double)frequency / TL_NS_PER_SECOND));
}

static void write_start(tl_output *out, const prologue *from, int64_t start) {
    int64_t unix_ns = tl_os_unix_ns() - (tl_os_monotonic_ns() - start);
    struct tm date = {0};
    tl_os_utc_date(unix_ns / TL_NS_PER_SECOND, &date);
    const int parts[] = {
        date.tm_year + 1900, date.tm_mon + 1, date.tm_wday, date.tm_mday,
        date.tm_hour,        date.tm_min,     date.tm_sec,  (int)(unix_ns / TL_NS_PER_MS % 1000)};
    for (size_t i = 0; i < TL_COUNT_OF(parts); i++) tl_write(out, &parts[i], sizeof(uint16_t));
    tl_write(out, &(uint64_t){ticks_at(from, start)}, sizeof(uint64_t));
}

static void write_header(tl_output *out, const prologue *from, int64_t start) {
    size_t rest = start ? FREQUENCY_FROM_END : DATE_FROM_END;
    tl_write_string(out, "Nettrace");
    tl_write(out, from->header, from->header_size - DATE_FROM_END);
    if (start) write_start(out, from, start);
    tl_write(out, from->header + from->header_size - rest, rest);
}

static void write_block(tl_output *out, const raw_block *block) {
    static const char *const names[] = {[TL_RAW_METADATA] = "MetadataBlock",
                                        [TL_RAW_STACKS] = "StackBlock",
                                        [TL_RAW_EVENTS] = "EventBlock",
                                        [TL_RAW_SEQUENCE_POINT] = "SPBlock"};
    const uint32_t type[] = {BLOCK_VERSION, BLOCK_VERSION, (uint32_t)strlen(names[block->kind])};
    tl_write_string(out, "\x05\x05\x01");
    tl_write(out, type, sizeof type);
    tl_write_string(out, names[block->kind]);
    tl_write_char(out, TAG_END);
    tl_write(out, &(uint32_t){(uint32_t)block->contents.size}, sizeof(uint32_t));
    tl_write(out, "\0\0\0", (0 - tl_output_size(out)) % ALIGNMENT);
    tl_write(out, block->contents.data, block->contents.size);
    tl_write_char(out, TAG_END);
}

static void open_segment(tl_trace_segments *self) {
    const prologue *from = &self->prologue;
    self->segment_arena = tl_arena_new(&self->diag);
    if (!tl_ok(&self->diag)) return;
    if (!(self->out = tl_open_segment(&self->segment_arena, self->folder, self->number))) return;
    write_header(self->out, from, self->start);
    TL_EACH(const raw_block, block, &from->metadata.blocks) write_block(self->out, block);
    TL_EACH(const raw_block, block, &from->stacks.blocks) write_block(self->out, block);
    tl_output_flush(self->out);
}

static void close_segment(tl_trace_segments *self, bool is_whole) {
    if (self->out && is_whole) tl_write_char(self->out, TAG_NULL);
    if (self->out) tl_output_close(self->out);
    self->out = NULL;
    tl_arena_free(&self->segment_arena);
}

static void store_events(tl_trace_segments *self, tl_bytes contents) {
    if (self->awaits_header)
        tl_note_last_events(&self->overlap, contents);
    else
        contents = tl_without_overlap(&self->overlap, contents);
    if (tl_ok(&self->diag)) write_block(self->out, &(raw_block){TL_RAW_EVENTS, contents});
    tl_output_flush(self->out);
}

static void store_block(tl_trace_segments *self, raw_block block) {
    if (block.kind == TL_RAW_METADATA) keep_block(&self->prologue.metadata, block);
    if (block.kind == TL_RAW_STACKS) keep_block(&self->prologue.stacks, block);
    if (block.kind == TL_RAW_SEQUENCE_POINT) empty_list(self, &self->prologue.stacks);
    write_block(self->out, &block);
}

static void begin_session(tl_trace_segments *self, tl_bytes header) {
    prologue *next = &self->prologue;
    close_segment(self, true);
    next->header_size = TL_MIN(header.size, sizeof next->header);
    memcpy(next->header, header.data, next->header_size);
    empty_list(self, &next->metadata);
    empty_list(self, &next->stacks);
    self->awaits_header = false;
    open_segment(self);
}

static void take_block(void *context, tl_raw_kind kind, tl_bytes contents) {
    tl_trace_segments *self = context;
    tl_os_lock(self->lock);
    if (kind == TL_RAW_HEADER)
        begin_session(self, contents);
    else if (self->out && kind == TL_RAW_EVENTS)
        store_events(self, contents);
    else if (self->out)
        store_block(self, (raw_block){kind, contents});
    tl_os_unlock(self->lock);
}

tl_trace_segments *tl_new_trace_segments(tl_diag *diag, const char *folder, uint64_t number) {
    tl_trace_segments *self = calloc(1, sizeof *self);
    if (!self || !(self->lock = tl_os_new_monitor())) {
        free(self);
        tl_out_of_memory(diag);
        return NULL;
    }
    self->folder = folder;
    tl_expect_next_session(self, number, 0);
    return self;
}

tl_block_tap tl_trace_tap(tl_trace_segments *self) {
    return (tl_block_tap){take_block, self};
}

void tl_cut_trace(tl_trace_segments *self, uint64_t number, int64_t start) {
    tl_os_lock(self->lock);
    self->number = number;
    self->start = start;
    if (!self->awaits_header) {
        close_segment(self, true);
        open_segment(self);
    }
    tl_os_unlock(self->lock);
}

static void set_awaits_header(tl_trace_segments *self, bool awaits_header) {
    tl_os_lock(self->lock);
    self->awaits_header = awaits_header;
    forget_overlap(self);
    tl_os_unlock(self->lock);
}

void tl_expect_next_session(tl_trace_segments *self, uint64_t number, int64_t start) {
    set_awaits_header(self, true);
    tl_cut_trace(self, number, start);
}

void tl_keep_last_session(tl_trace_segments *self) {
    set_awaits_header(self, false);
}

bool tl_check_trace_segments(tl_diag *diag, tl_trace_segments *self) {
    tl_os_lock(self->lock);
    bool ok = tl_ok(&self->diag) || tl_fail(diag, self->diag.error, "%s", self->diag.message);
    tl_os_unlock(self->lock);
    return ok;
}

bool tl_end_trace_segments(tl_diag *diag, tl_trace_segments *self, bool is_whole) {
    close_segment(self, is_whole);
    bool ok = tl_check_trace_segments(diag, self);
    empty_list(self, &self->prologue.metadata);
    empty_list(self, &self->prologue.stacks);
    forget_overlap(self);
    tl_os_free_monitor(self->lock);
    tl_diag_free(&self->diag);
    free(self);
    return ok;
}
