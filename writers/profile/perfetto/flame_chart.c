#include "writers/profile/perfetto/flame_chart.h"

#define ELISION "[more frames]"

enum {
    DEEPEST = 255 // Perfetto never closes a slice that is nested deeper.
};

typedef struct {
    uint64_t track; // That the stencil is for.
    tl_perfetto_stencil stencil;
} opening;

// A slice's name is its function's number, or the number after the last for ELISION.
typedef struct {
    tl_perfetto *trace;
    const tl_export *export;
    opening *openings; // By name.
    uint64_t track;
    tl_perfetto_stencil closing;
    uint32_t open[DEEPEST], depth;
} chart;

static void intern_names(tl_perfetto *trace, const tl_export *export) {
    for (size_t i = 0; i <= export->functions.count; i++) {
        Perfetto__InternedString name = PERFETTO__INTERNED_STRING__INIT, *names[] = {&name};
        name.iid = i + 1;
        name.str = tl_proto_string(i < export->functions.count ? export->functions.items[i].name : ELISION);
        Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
        data.n_event_names = 1;
        data.event_names = names;
        tl_perfetto_intern(trace, &data);
    }
}

// `name` is TL_NONE for the end of a slice.
static tl_perfetto_stencil make_stencil(const chart *self, uint32_t name) {
    Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
    event.type = name == TL_NONE ? PERFETTO__TRACK_EVENT__TYPE__END : PERFETTO__TRACK_EVENT__TYPE__BEGIN;
    event.track_uuid = self->track;
    event.has_name_iid = name != TL_NONE;
    event.name_iid = (uint64_t)name + 1;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.track_event = &event;
    return tl_perfetto_make_stencil(self->trace, &packet);
}

static void close_down_to(chart *self, uint32_t depth, int64_t time) {
    for (; self->depth > depth; self->depth--) tl_perfetto_stamp(self->trace, time, &self->closing);
}

// A stack that is too deep keeps its root and its leaf.
static uint32_t name_at(const tl_export *export, tl_stack stack, uint32_t level) {
    if (stack.depth > DEEPEST && level == DEEPEST - 2) return (uint32_t) export->functions.count;
    return export->function_of_frame[stack.frames[level == DEEPEST - 1 ? 0 : stack.depth - 1 - level]];
}

static void move_to(chart *self, tl_stack stack, int64_t time) {
    uint32_t depth = TL_MIN(stack.depth, DEEPEST), shared = 0;
    while (shared < TL_MIN(depth, self->depth) && self->open[shared] == name_at(self->export, stack, shared))
        shared++;
    close_down_to(self, shared, time);
    for (; self->depth < depth; self->depth++) {
        uint32_t name = self->open[self->depth] = name_at(self->export, stack, self->depth);
        opening *begin = &self->openings[name];
        if (begin->track != self->track) *begin = (opening){self->track, make_stencil(self, name)};
        tl_perfetto_stamp(self->trace, time, &begin->stencil);
    }
}

// Slices keep their weights, so one that would overlap the one before starts later.
static void draw_thread(chart *self, const tl_export_thread *thread) {
    int64_t now = self->export->earliest;
    tl_span_reader spans = {.export = self->export, .thread = thread};
    for (tl_span span; tl_next_span(&spans, &span);) {
        if (span.duration <= 0) continue;
        if (span.start > now) {
            close_down_to(self, 0, now);
            now = span.start;
        }
        move_to(self, tl_profile_stack(self->export->profile, span.stack), now);
        if (__builtin_add_overflow(now, span.duration, &now)) now = INT64_MAX;
    }
    close_down_to(self, 0, now);
}

bool tl_perfetto_add_flame_charts(tl_perfetto *trace, const tl_export *export) {
    chart self = {.trace = trace, .export = export};
    if (!(self.openings = TL_NEW(trace->arena, opening, export->functions.count + 1))) return false;
    intern_names(trace, export);
    size_t runs = export->profile->runs.count, done = runs;
    TL_EACH(const tl_export_thread, thread, &export->threads) {
        self.track = tl_perfetto_thread(trace, thread->thread->process_id, thread->thread->id, NULL).track;
        self.closing = make_stencil(&self, TL_NONE);
        draw_thread(&self, thread);
        tl_progress(trace->arena->diag, TL_WRITING_TASK, done += thread->run_count, 2 * runs);
    }
    return tl_ok(trace->arena->diag);
}
