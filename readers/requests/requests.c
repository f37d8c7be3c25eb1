// Gives the notes to their requests.
#include "readers/requests/reader.h"

enum {
    HIGHEST_STATUS = 999,
    MOST_CALL_NAMES = 10000
};

// The innermost request whose activity is this one or encloses it. NULL if there is none.
static tl_open_request *request_around(const tl_request_reader *reader, tl_activity_path activity) {
    do {
        uint32_t slot = tl_map_get(&reader->open_by_activity, tl_activity_key(&activity));
        if (slot != TL_NONE) return &reader->open.items[slot];
    } while (tl_leave_activity(&activity));
    return NULL;
}

// Work that a request started may outlive it, and keeps its activity.
static tl_open_request *request_at(const tl_request_reader *reader, tl_activity_path activity, int64_t time) {
    tl_open_request *request = request_around(reader, activity);
    return request && time <= request->end ? request : NULL;
}

static bool set_text(tl_request_reader *reader, tl_text *text, const char *string) {
    text->count = 0;
    return tl_text_add_string(reader->scratch, text, string);
}

static bool open_request(tl_request_reader *reader, const tl_request_note *note) {
    uint64_t activity = tl_activity_key(&note->activity);
    if (tl_map_get(&reader->open_by_activity, activity) != TL_NONE) return true;
    uint32_t slot = reader->free_slots.count ? reader->free_slots.items[--reader->free_slots.count]
                                             : (uint32_t)reader->open.count;
    if (slot == reader->open.count && !TL_PUSH(reader->scratch, &reader->open, (tl_open_request){0}))
        return false;
    tl_open_request *request = &reader->open.items[slot];
    request->activity = activity;
    request->start = note->time;
    request->end = request->routed_at = INT64_MAX;
    request->is_http = note->kind == TL_NOTE_REQUEST;
    request->has_ended = request->is_routed = false;
    request->status = 0;
    request->runs.count = request->awaits.count = request->calls.count = request->route_values.count = 0;
    const char *name = reader->texts.items + note->text;
    return (request->is_http || TL_PUSH(reader->scratch, &reader->running_jobs, slot)) &&
           set_text(reader, &request->name, name) &&
           set_text(reader, &request->path, request->is_http ? name + strlen(name) + 1 : "") &&
           tl_map_put(reader->scratch, &reader->open_by_activity, activity, slot);
}

static void end_request(tl_request_reader *reader, const tl_request_note *note) {
    uint32_t slot = tl_map_get(&reader->open_by_activity, tl_activity_key(&note->activity));
    if (slot == TL_NONE) return;
    tl_open_request *request = &reader->open.items[slot];
    if (!request->is_http) return;
    request->end = TL_MAX(note->time, request->start);
    request->has_ended = true;
}

static int compare_notes(const void *left, const void *right) {
    const tl_request_note *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->text, b->text);
}

static bool is_about_nesting(const tl_request_note *note) {
    return note->kind == TL_NOTE_ACTIVITY || note->kind == TL_NOTE_HTTP;
}

// Whether an activity is a request depends on what started before it, and so does which command stops. Only
// then does the order matter.
static bool open_requests(tl_request_reader *reader) {
    bool needs_order = false;
    TL_EACH(const tl_request_note, note, &reader->notes) {
        needs_order |=
            is_about_nesting(note) || note->kind == TL_NOTE_COMMAND || note->kind == TL_NOTE_ACTIVITY_STOP;
    }
    if (needs_order) TL_SORT(&reader->notes, compare_notes);
    TL_EACH(const tl_request_note, note, &reader->notes) {
        bool is_request = note->kind == TL_NOTE_REQUEST ||
                          (note->kind == TL_NOTE_ACTIVITY && !request_at(reader, note->activity, note->time));
        if (is_request && !open_request(reader, note)) return false;
        if (note->kind == TL_NOTE_STOP && needs_order) end_request(reader, note);
        if (note->kind == TL_NOTE_ACTIVITY_STOP)
            tl_end_job(reader, request_at(reader, note->activity, note->time), note);
    }
    TL_EACH(const tl_request_note, note, &reader->notes) {
        if (note->kind == TL_NOTE_STOP && !needs_order) end_request(reader, note);
    }
    return true;
}

static bool add_call(tl_request_reader *reader, tl_open_request *request, const tl_request_note *note,
                     tl_call_kind kind) {
    uint32_t name =
        tl_intern_name(reader->arena, &reader->log->names, reader->texts.items + note->text, MOST_CALL_NAMES);
    bool is_from_driver = note->kind == TL_NOTE_COMMAND;
    tl_open_call open = {{note->time - note->number, note->time, name, note->stack, kind},
                         is_from_driver || is_about_nesting(note) ? tl_activity_key(&note->activity) : 0,
                         is_from_driver};
    return name != TL_NONE && TL_PUSH(reader->scratch, &request->calls, open);
}

// A command stops where its results are read, outside its own activity. So the latest that is open ends.
static void end_call(tl_open_request *request, const tl_request_note *note) {
    uint64_t activity = tl_activity_key(&note->activity);
    bool is_command = note->kind == TL_NOTE_COMMAND_STOP;
    for (size_t i = request->calls.count; i-- > 0 && request->calls.count - i <= TL_MOST_SEARCHED;) {
        tl_open_call *open = &request->calls.items[i];
        if (open->is_from_driver != is_command || (is_command ? !open->activity : open->activity != activity))
            continue;
        open->call.end = note->time;
        open->activity = 0;
        return;
    }
}

// EF Core reports a command once it has run, and its driver has already reported the start.
static void drop_drivers_report(const tl_request_reader *reader, tl_open_request *request,
                                const tl_request_note *note) {
    const char *text = reader->texts.items + note->text;
    uint32_t name = tl_intern_find(&reader->log->names, text, strlen(text));
    for (size_t i = request->calls.count; i-- > 0 && request->calls.count - i <= TL_MOST_SEARCHED;) {
        tl_open_call *open = &request->calls.items[i];
        if (!open->is_from_driver || open->call.name != name) continue;
        memmove(open, open + 1, (--request->calls.count - i) * sizeof *open);
        return;
    }
}

// An error page is routed too, after the request's own route.
static bool take_route(tl_request_reader *reader, tl_open_request *request, const tl_request_note *note) {
    if (note->time >= request->routed_at) return true;
    request->routed_at = note->time;
    request->is_routed = true;
    return set_text(reader, &request->route_values, reader->texts.items + note->text);
}

static bool take_note(tl_request_reader *reader, tl_open_request *request, const tl_request_note *note) {
    bool is_nested = is_about_nesting(note) && request->activity != tl_activity_key(&note->activity);
    switch (note->kind) {
    case TL_NOTE_REQUEST: break;
    case TL_NOTE_ACTIVITY: return !is_nested || add_call(reader, request, note, TL_CALL_ACTIVITY);
    case TL_NOTE_HTTP: return reader->has_listener_calls || add_call(reader, request, note, TL_CALL_HTTP);
    case TL_NOTE_COMMAND: return add_call(reader, request, note, TL_CALL_SQL);
    case TL_NOTE_COMMAND_STOP:
    case TL_NOTE_STOP: end_call(request, note); break;
    case TL_NOTE_ACTIVITY_STOP: tl_end_nested_activity(reader, request, note); break;
    case TL_NOTE_ROUTE: return take_route(reader, request, note);
    case TL_NOTE_STATUS: request->status = note->number <= HIGHEST_STATUS ? (uint16_t)note->number : 0; break;
    case TL_NOTE_SQL_DONE:
        if (reader->has_commands) drop_drivers_report(reader, request, note);
        return add_call(reader, request, note, TL_CALL_SQL);
    case TL_NOTE_HTTP_DONE: return add_call(reader, request, note, TL_CALL_HTTP);
    }
    return true;
}

static bool take_run(tl_request_reader *reader, const tl_noted_run *noted) {
    tl_open_request *request = request_at(reader, noted->activity, noted->start);
    return !request || TL_PUSH(reader->scratch, &request->runs,
                               (tl_request_run){noted->start, noted->end, noted->thread_id, TL_NONE});
}

// A thread that is still at work for a request that is about to be closed.
static bool take_open_runs(tl_request_reader *reader, bool is_last) {
    TL_EACH(const tl_request_thread, thread, &reader->threads) {
        tl_noted_run run = thread->run;
        const tl_open_request *request =
            tl_activity_key(&run.activity) ? request_around(reader, run.activity) : NULL;
        run.end = INT64_MAX;
        if (request && (request->has_ended || is_last) && !take_run(reader, &run)) return false;
    }
    return true;
}

static bool hand_out_notes(tl_request_reader *reader) {
    TL_EACH(const tl_request_note, note, &reader->notes) {
        tl_open_request *request = request_at(reader, note->activity, note->time);
        if (request && !take_note(reader, request, note)) return false;
    }
    TL_EACH(const tl_noted_run, run, &reader->runs) {
        if (!take_run(reader, run)) return false;
    }
    TL_EACH(const tl_noted_await, noted, &reader->awaits) {
        tl_open_request *request = request_at(reader, noted->activity, noted->await.start);
        if (request && !TL_PUSH(reader->scratch, &request->awaits, noted->await)) return false;
    }
    return true;
}

static void end_awaits(const tl_request_reader *reader, tl_open_request *request) {
    TL_EACH(tl_await, await, &request->awaits) {
        uint32_t end = await->end == INT64_MAX ? tl_map_get(&reader->end_by_task, await->task) : TL_NONE;
        if (end == TL_NONE) continue;
        await->end = TL_MAX(reader->task_ends.items[end].time, await->start);
        await->is_shared = reader->task_ends.items[end].is_shared;
    }
}

static void empty_map(tl_map *map) {
    if (map->count) memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

static bool close_requests(tl_request_reader *reader, bool is_last) {
    empty_map(&reader->open_by_activity);
    for (uint32_t slot = 0; slot < reader->open.count; slot++) {
        tl_open_request *request = &reader->open.items[slot];
        if (!request->activity) continue;
        end_awaits(reader, request);
        if (!request->has_ended && !is_last) {
            if (!tl_map_put(reader->scratch, &reader->open_by_activity, request->activity, slot))
                return false;
            continue;
        }
        if (!request->has_ended) request->end = TL_MAX(reader->capture->duration_ns, request->start);
        if (!tl_close_request(reader, request) || !TL_PUSH(reader->scratch, &reader->free_slots, slot))
            return false;
        request->activity = 0;
    }
    return true;
}

static bool settle(tl_request_reader *reader, bool is_last) {
    bool ok =
        open_requests(reader) &&
        (!reader->open_by_activity.count ||
         (hand_out_notes(reader) && take_open_runs(reader, is_last) && close_requests(reader, is_last)));
    reader->notes.count = reader->runs.count = reader->awaits.count = 0;
    reader->task_ends.count = reader->texts.count = 0;
    empty_map(&reader->end_by_task);
    return ok;
}

static bool on_sequence_point(void *context) {
    return settle(context, false);
}

static int compare_sites(const void *left, const void *right) {
    const tl_task_site *a = left, *b = right;
    if (a->task != b->task) return TL_COMPARE(a->task, b->task);
    return TL_COMPARE(tl_pair(a->waiter, a->stack), tl_pair(b->waiter, b->stack));
}

static bool on_end(void *context) {
    tl_request_log *log = ((tl_request_reader *)context)->log;
    TL_SORT(&log->await_sites, compare_sites);
    TL_SORT(&log->blocking_sites, compare_sites);
    return settle(context, true);
}

static void on_start(void *context, const tl_capture *capture) {
    ((tl_request_reader *)context)->capture = capture;
}

tl_event_consumer tl_request_consumer(tl_arena *arena, tl_arena *scratch, tl_request_log *log) {
    tl_request_reader *reader = TL_NEW(scratch, tl_request_reader, 1);
    if (!reader) return (tl_event_consumer){0};
    *reader = (tl_request_reader){.arena = arena, .scratch = scratch, .log = log};
    return (tl_event_consumer){reader, tl_select_request_handler, on_sequence_point, .on_start = on_start,
                               .on_end = on_end};
}
