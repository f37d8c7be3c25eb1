// The state that the files of the request reader share.
//
// A stream is in time order for each thread only, and a request moves between threads. So the handlers just
// note what they see. At each sequence point, which no event crosses, the notes are given to their requests,
// and the requests that have ended go into the log. Nothing else is held, and no events are sorted.
#pragma once

#include "base/text.h"
#include "dotnet/activities.h"
#include "readers/requests/requests.h"

enum {
    TL_MOST_SEARCHED = 4096 // Of the calls or jobs that a stop may belong to, from the latest.
};

typedef enum {
    TL_NOTE_REQUEST,       // One starts. `text` is its method, and its path follows.
    TL_NOTE_ACTIVITY,      // One starts. `text` is its name.
    TL_NOTE_HTTP,          // An outgoing call starts. `text` is its name.
    TL_NOTE_STOP,          // Of a request or an outgoing call.
    TL_NOTE_ACTIVITY_STOP, // `text` is its name. Its id may be another's, or missing: see activities.c.
    TL_NOTE_ROUTE,         // `text` is the route's values.
    TL_NOTE_STATUS,
    TL_NOTE_SQL_DONE, // `text` is its name.
    TL_NOTE_HTTP_DONE,
    TL_NOTE_COMMAND, // A database's driver starts one. `text` is its name.
    TL_NOTE_COMMAND_STOP,
} tl_note_kind;

typedef struct {
    tl_activity_path activity;
    tl_note_kind kind;
    int64_t time;
    int64_t number; // A status, or how long a call took.
    uint32_t text;  // Where it starts in the reader's `texts`.
    uint32_t stack;
} tl_request_note;

typedef struct {
    tl_activity_path activity;
    uint32_t thread_id;
    int64_t start, end;
} tl_noted_run;

typedef struct {
    int64_t start, end;    // The end is INT64_MAX until it is known.
    uint32_t task, waiter; // The task that is awaited, and that of the method which awaits it.
    uint32_t stack;
    bool is_shared; // Others awaited the task too, and `end` is when the first of them went on.
} tl_await;

typedef struct {
    int64_t time;
    bool is_shared;
} tl_task_end;

typedef struct {
    tl_activity_path activity;
    tl_await await;
} tl_noted_await;

typedef struct {
    tl_request_call call;
    uint64_t activity; // The key of the one whose stop ends the call; 0 if it has ended.
    bool is_from_driver;
} tl_open_call;

typedef struct {
    uint64_t activity; // Its key; 0 in a slot that is free.
    int64_t start, end, routed_at;
    bool is_http, has_ended, is_routed;
    uint16_t status;
    tl_text name, path, route_values; // The name is the method or the activity's.
    TL_ARRAY(tl_request_run) runs;
    TL_ARRAY(tl_await) awaits;
    TL_ARRAY(tl_open_call) calls;
} tl_open_request;

typedef struct {
    tl_noted_run run;
    uint32_t blocking_task, task_wait; // The latter is in the log's `task_waits`, or TL_NONE.
} tl_request_thread;

typedef struct {
    tl_arena *arena, *scratch;
    tl_request_log *log;
    const tl_capture *capture;
    bool has_routes, has_listener_calls, has_commands, has_awaits,
        has_runs; // Whether the stream has such events.

    TL_ARRAY(tl_request_thread) threads;
    tl_map thread_by_id;

    // Since the last sequence point.
    TL_ARRAY(tl_request_note) notes;
    TL_ARRAY(tl_noted_run) runs;
    TL_ARRAY(tl_noted_await) awaits;
    TL_ARRAY(tl_task_end) task_ends;
    tl_map end_by_task;
    tl_text texts;

    TL_ARRAY(tl_open_request) open;
    tl_u32_array free_slots;
    tl_map open_by_activity;
    tl_u32_array running_jobs; // The slots of the activities that count as requests and have not ended.
    tl_text text, name;
} tl_request_reader;

// notes.c
tl_event_handler tl_select_request_handler(void *context, const tl_event_type *type);
// Adds the note with `reader->texts` from `note.text` on as its text.
bool tl_add_request_note(tl_request_reader *reader, const tl_event *event, tl_request_note note);
// bridge.c
tl_event_handler tl_select_bridge_handler(const tl_event_type *type);
// activities.c: these take a TL_NOTE_ACTIVITY_STOP. `around` is the request that its id is in, or NULL.
void tl_end_job(tl_request_reader *reader, tl_open_request *around, const tl_request_note *stop);
void tl_end_nested_activity(const tl_request_reader *reader, tl_open_request *around,
                            const tl_request_note *stop);
// closing.c: puts the request into the log.
bool tl_close_request(tl_request_reader *reader, tl_open_request *request);
// await_chains.c: sets `awaits` in each of the request's runs, which must be in order.
bool tl_find_await_chains(tl_request_reader *reader, tl_open_request *request);
// closing.c: once the table has `most` names, every new one becomes "[other]". TL_NONE on failure.
uint32_t tl_intern_name(tl_arena *arena, tl_intern_table *table, const char *name, size_t most);
