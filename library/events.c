#include "library/events.h"

#include "library/event_stacks.h"
#include "library/recorded_warnings.h"
#include "readers/events/records.h"
#include "readers/input/inputs.h"
#include "writers/text/event_lines.h"

typedef struct {
    uint32_t process_id;
    int64_t start, end; // On the machine's clock.
} capture_span;

typedef struct {
    tl_arena *arena;
    const tl_event_filter *given;
    tl_event_filter filter;       // With its times counted from the start of the capture being read.
    TL_ARRAY(capture_span) spans; // Of the path's captures, if a time counts from the end.
    size_t next_span;
    tl_event_selection selection;
    const tl_event_visitor *visitor; // NULL when the events are counted.
    tl_event_writer *field_text;     // Shows an event's fields to the filter's pattern.
    const char *path;                // The one being read.
    tl_event_stacks stacks;
    size_t captures;
    bool has_several_captures, is_new_capture, has_match, is_stopped;
} event_query;

static bool wants_type(void *context, const char *provider, const char *name) {
    event_query *query = context;
    return tl_selects_event_name(&query->selection, provider, name);
}

static bool wants_event(void *context, const tl_event *event) {
    const event_query *query = context;
    return tl_selects_event_at(&query->selection, event->thread_id, event->time);
}

static bool pass_on(event_query *query, const tl_event_record *event) {
    const tl_event_visitor *visitor = query->visitor;
    if (query->is_new_capture && visitor->begin_capture)
        visitor->begin_capture(visitor->context, query->has_several_captures ? event->capture : NULL);
    query->is_new_capture = false;
    tl_event_record named = *event;
    query->is_stopped =
        !tl_name_event_stack(&query->stacks, &named) || !visitor->receive(visitor->context, &named);
    return !query->is_stopped;
}

static bool receive(void *context, const tl_event_record *event) {
    event_query *query = context;
    tl_pattern *fields = query->selection.fields;
    if (fields && !tl_pattern_matches(fields, tl_event_fields_text(query->field_text, event)))
        return tl_ok(query->arena->diag);
    query->has_match = true;
    return query->visitor ? pass_on(query, event)
                          : tl_count_event(&query->selection, event->provider, event->name);
}

static bool counts_from_end(int64_t bound) {
    return bound < 0 && bound != INT64_MIN;
}

// Whatever is wrong with the capture is reported when it is read again.
static bool measure_capture(void *context, const tl_input *input) {
    event_query *query = context;
    if (input->kind != TL_INPUT_NETTRACE) return true;
    tl_capture capture;
    return tl_read_nettrace(query->arena, input->stream, &(tl_nettrace_readers){.every_runtime = true},
                            &capture) &&
           TL_PUSH(query->arena, &query->spans,
                   (capture_span){capture.process_id, capture.start_clock_ns,
                                  capture.start_clock_ns + capture.duration_ns});
}

static bool measure_captures(event_query *query) {
    query->spans.count = query->next_span = 0;
    if (!counts_from_end(query->given->from) && !counts_from_end(query->given->to)) return true;
    if (tl_is_pipe(query->path)) return TL_FAIL(query->arena->diag, pipe_has_no_end, query->path);
    return tl_visit_inputs(query->arena->diag, query->path, measure_capture, query);
}

// The captures of one process end together, with the last of them.
static void count_from_start(event_query *query) {
    if (query->next_span >= query->spans.count) return;
    const capture_span *own = &query->spans.items[query->next_span++];
    int64_t duration = 0;
    TL_EACH(const capture_span, span, &query->spans) {
        if (span->process_id == own->process_id) duration = TL_MAX(duration, span->end - own->start);
    }
    if (counts_from_end(query->given->from)) query->filter.from = duration + query->given->from;
    if (counts_from_end(query->given->to)) query->filter.to = duration + query->given->to;
}

static bool read_capture(void *context, const tl_input *input) {
    event_query *query = context;
    if (input->notes) tl_replay_warnings_of(query->arena->diag, query->path, input->notes);
    if (input->kind != TL_INPUT_NETTRACE) return true;
    query->captures++;
    count_from_start(query);
    query->has_several_captures |= input->member != NULL;
    query->is_new_capture = true;
    bool only_counts = !query->visitor && !query->selection.fields;
    tl_record_consumer consumer = {query,   wants_type,  wants_event,
                                   receive, only_counts, query->stacks.set ? &query->stacks.stacks : NULL};
    if (query->stacks.set && !tl_begin_event_stacks(&query->stacks, input->stream->name)) return false;
    tl_capture capture;
    return tl_read_event_records(query->arena, input->stream, &consumer, &capture) && !query->is_stopped &&
           tl_report_capture_damage(query->arena->diag, &capture, TL_CUT_LOSES_EVENTS);
}

static bool read_events(event_query *query, const tl_string_array *paths, const tl_event_filter *filter) {
    tl_diag *diag = query->arena->diag;
    query->has_several_captures = paths->count > 1;
    if (filter->fields) query->field_text = tl_event_writer_new(query->arena, NULL, (tl_terminal){0});
    query->given = filter;
    query->filter = *filter;
    bool more = tl_begin_event_selection(query->arena, &query->filter, &query->selection);
    for (size_t i = 0; more && i < paths->count; i++) {
        query->path = paths->items[i];
        more = measure_captures(query) && tl_visit_inputs(diag, query->path, read_capture, query);
    }
    tl_end_event_selection(&query->selection);
    if (!tl_ok(diag)) return false;
    if (!query->captures) return TL_FAIL(diag, no_events, paths->count ? paths->items[0] : "");
    if (!query->has_match) TL_WARN(diag, no_event_matches);
    return tl_ok(diag);
}

bool tl_query_events(tl_arena *arena, const tl_string_array *paths, const tl_event_filter *filter,
                     const tl_event_visitor *visitor) {
    event_query query = {
        .arena = arena, .visitor = visitor, .stacks = {visitor->names, .scratch = tl_arena_new(arena->diag)}};
    bool ok = read_events(&query, paths, filter);
    tl_arena_free(&query.stacks.scratch);
    return ok;
}

bool tl_query_event_counts(tl_arena *arena, const tl_string_array *paths, const tl_event_filter *filter,
                           tl_event_counts *counts) {
    event_query query = {.arena = arena};
    bool ok = read_events(&query, paths, filter);
    *counts = query.selection.counts;
    return ok;
}
