#include "writers/profile/perfetto/flame_chart.h"

#include "base/units.h"

#define ELISION "[more frames]"

enum {
    DEEPEST = 255, // Perfetto never closes a slice that is nested deeper.
    SHALLOWEST = 4,
    MOST_SLICES = 2000000 // Perfetto's UI holds a trace in at most 2 GB.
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
    uint32_t open[DEEPEST], depth, depth_limit;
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
static uint32_t name_at(const chart *self, tl_stack stack, uint32_t level) {
    if (stack.depth > self->depth_limit && level == self->depth_limit - 2)
        return (uint32_t)self->export->functions.count;
    return self->export
        ->function_of_frame[stack.frames[level == self->depth_limit - 1 ? 0 : stack.depth - 1 - level]];
}

static uint32_t shared_depth(const chart *self, tl_stack stack) {
    uint32_t shared = 0;
    while (shared < TL_MIN(stack.depth, self->depth) && self->open[shared] == name_at(self, stack, shared))
        shared++;
    return shared;
}

static void move_to(chart *self, tl_stack stack, int64_t time) {
    close_down_to(self, shared_depth(self, stack), time);
    for (; self->depth < TL_MIN(stack.depth, self->depth_limit); self->depth++) {
        uint32_t name = self->open[self->depth] = name_at(self, stack, self->depth);
        opening *begin = &self->openings[name];
        if (begin->track != self->track) *begin = (opening){self->track, make_stencil(self, name)};
        tl_perfetto_stamp(self->trace, time, &begin->stencil);
    }
}

// A slice always lasts as long as its weight, so one that would overlap the previous slice is moved later.
// Returns the time at which the last slice ends.
static int64_t draw_thread(chart *self, const tl_export_thread *thread, int64_t now) {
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
    return now;
}

static void count_slices(chart *self, const tl_export_thread *thread, uint64_t *slices_by_level) {
    tl_span_reader spans = {.export = self->export, .thread = thread};
    int64_t end = INT64_MIN;
    for (tl_span span; tl_next_span(&spans, &span);) {
        tl_stack stack = tl_profile_stack(self->export->profile, span.stack);
        self->depth = span.start > end ? 0 : shared_depth(self, stack);
        for (; self->depth < TL_MIN(stack.depth, self->depth_limit); self->depth++) {
            self->open[self->depth] = name_at(self, stack, self->depth);
            slices_by_level[self->depth]++;
        }
        if (__builtin_add_overflow(span.start, span.duration, &end)) end = INT64_MAX;
    }
    self->depth = 0;
}

// Deep stacks that change on every tick make more slices than Perfetto can open.
static void choose_depth_limit(chart *self) {
    uint64_t slices_by_level[DEEPEST] = {0}, slices = 0;
    TL_EACH(const tl_export_thread, thread, &self->export->threads)
        count_slices(self, thread, slices_by_level);
    for (size_t level = 0; level < DEEPEST; level++) slices += slices_by_level[level];
    uint64_t kept = slices;
    while (kept > MOST_SLICES && self->depth_limit > SHALLOWEST) kept -= slices_by_level[--self->depth_limit];
    if (kept < slices) TL_WARN(self->trace->arena->diag, flame_charts_shortened, slices, self->depth_limit);
}

static int compare_first_runs(const void *left, const void *right) {
    const tl_export_thread *a = left, *b = right;
    return TL_COMPARE(a->samples[0], b->samples[0]);
}

// Two captures of one process share their threads' tracks, so each goes on from where the one before ended.
bool tl_perfetto_add_flame_charts(tl_perfetto *trace, const tl_export *export) {
    size_t count = export->threads.count, samples = export->record_count, done = samples;
    chart self = {.trace = trace, .export = export, .depth_limit = DEEPEST};
    self.openings = TL_NEW(trace->arena, opening, export->functions.count + 1);
    tl_export_thread *threads = TL_NEW(trace->arena, tl_export_thread, count);
    int64_t *track_ends = TL_NEW(trace->arena, int64_t, trace->tracks + 1);
    if (!self.openings || !threads || !track_ends) return false;
    memcpy(threads, export->threads.items, count * sizeof *threads);
    tl_sort(threads, count, sizeof *threads, compare_first_runs);
    for (size_t i = 0; i <= trace->tracks; i++) track_ends[i] = export->earliest;
    choose_depth_limit(&self);
    intern_names(trace, export);
    for (size_t i = 0; i < count && tl_ok(trace->arena->diag); i++) {
        self.track =
            tl_perfetto_thread(trace, threads[i].thread->process_id, threads[i].thread->id, NULL).track;
        self.closing = make_stencil(&self, TL_NONE);
        track_ends[self.track] = draw_thread(&self, &threads[i], track_ends[self.track]);
        tl_progress(trace->arena->diag, TL_WRITING_TASK, done += threads[i].sample_count, 2 * samples);
    }
    return tl_ok(trace->arena->diag);
}
