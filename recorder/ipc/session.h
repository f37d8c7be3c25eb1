// An EventPipe session. The runtime's bytes are stored as they come, and a thread reads along to check
// them, so the caller is free to run other sessions meanwhile.
#pragma once

#include "base/units.h"
#include "model/capture.h"
#include "model/module.h"
#include "readers/nettrace/nettrace.h"
#include "recorder/ipc/target.h"

// The runtime may have to wait for a long collection before it can start or end a session.
#define TL_SESSION_WORK (20 * (int64_t)TL_NS_PER_SECOND)

typedef struct tl_session tl_session;

typedef enum {
    TL_STORE_NOWHERE,
    TL_STORE_GROWING,    // Readable while it is written.
    TL_STORE_WHOLE,      // Appears under its name when it is kept.
    TL_STORE_COMPRESSED, // The same, in zstd.
} tl_storage;

// Gets the stream of a session without an end, on the session's thread.
typedef struct {
    tl_block_tap tap;
    tl_event_consumer consumer;
} tl_session_listener;

typedef struct {
    tl_storage storage;
    const char *path;
    int64_t work;             // How long the runtime may need to start or to stop it, in nanoseconds.
    bool collects;            // It sets off collections, which starting and stopping wait for.
    bool ends_repeated_walks; // Break it off once the program has done little but walk its heap for a while.
    tl_session_listener listener; // May be zeroed.
    // May be NULL. It is stopped as soon as this one runs, so no event is lost. This one is read only after
    // that.
    tl_session *predecessor;
} tl_session_plan;

// What has arrived so far.
typedef struct {
    uint64_t bytes, lost_events;
    uint64_t collections;
    uint64_t heap_bytes;                   // After the latest collection; 0 before the first.
    uint64_t walks, objects, object_bytes; // Of all heap walks together.
    size_t modules;
    uint64_t collectible_assemblies, unloaded_assemblies; // In the rundown; and while the session ran.
    int64_t start_clock_ns;
    // With `collects`, how long those took: at the start, and after the stream's end.
    int64_t start_work, stop_work;
    bool ended, complete;
    int64_t broken_off_after; // How long it had been walking; 0 if it was not broken off.
    bool failed;              // It can no longer be stored. Closing says why.
} tl_session_progress;

// NULL on failure. The target must outlive the session.
tl_session *tl_start_session(tl_diag *diag, const tl_target *target, const tl_session_config *config,
                             tl_session_plan plan);
tl_session_progress tl_session_peek(tl_session *session);
// The module stays valid until it is forgotten or the session is closed.
tl_module tl_session_module(tl_session *session, size_t index);
// Frees them, if none has come after the first `count`. A program may load and unload modules for ever.
void tl_forget_session_modules(tl_session *session, size_t count);
// Asks the runtime to end the stream, and waits for the last byte. Fails when the stream is not whole.
bool tl_stop_session(tl_diag *diag, tl_session *session);
// Frees the session. A file that is not growing is discarded unless `keep`. Fails if storing did.
bool tl_close_session(tl_diag *diag, tl_session *session, bool keep);
