// Reads a nettrace stream once, and hands its events to consumers. It builds nothing itself.
// Events are in time order per capture thread only; no event crosses a sequence point.
#pragma once

#include "model/capture.h"
#include "model/raw_stacks.h"
#include "readers/input/stream.h"

// Valid during the handler's call.
typedef struct {
    const tl_event_type *type;
    const uint8_t *payload;
    uint32_t size;
    uint32_t stack; // In the reader's `stacks`; TL_NONE when it has none.
    int64_t time;
    uint64_t thread_id; // The thread that the event is about.
    uint64_t capture_thread_id;
    uint32_t sequence_number;
    uint32_t process_id;     // 0 before version 6, where a capture holds one process.
    const uint8_t *activity; // A GUID. NULL or zeros when there is none.
} tl_event;

// Tell which fields an event has by its size: version 6 captures need not give its version.
static inline tl_cursor tl_payload(const tl_event *event) {
    return tl_cursor_of(event->payload, event->size);
}

// Returning false stops the reading: as a failure if the diag has an error, otherwise as "enough".
typedef bool (*tl_event_handler)(void *context, const tl_event *event);

// For events that come by the million: consecutive ones of one type, size and capture thread, in one call.
typedef struct {
    int64_t time;
    uint64_t thread_id;
    uint32_t stack_id; // The capture's own: see tl_stack_of_row().
    uint32_t payload;  // Its offset in the block.
} tl_event_row;

typedef struct {
    const tl_event_row *rows;
    size_t count;
    const uint8_t *block;
    uint32_t size; // Of each payload.
    uint32_t first_stack_id, stack_count;
    const uint32_t *stacks;
} tl_event_series;

static inline uint32_t tl_stack_of_row(const tl_event_series *series, const tl_event_row *row) {
    uint32_t position = row->stack_id - series->first_stack_id;
    return position < series->stack_count ? series->stacks[position] : TL_NONE;
}

typedef bool (*tl_series_handler)(void *context, const tl_event_series *series);

typedef struct {
    void *context;
    // Called once per event type, when the capture's header fields are known. NULL skips such events.
    tl_event_handler (*select)(void *context, const tl_event_type *type);
    bool (*on_sequence_point)(void *context);                                     // May be NULL.
    tl_series_handler (*select_series)(void *context, const tl_event_type *type); // May be NULL.
    // May be NULL. The capture is filled as the stream is read. The end comes unless the reading failed.
    void (*on_start)(void *context, const tl_capture *capture);
    bool (*on_end)(void *context);
} tl_event_consumer;

typedef enum {
    TL_RAW_HEADER, // All that lies between the magic and the first block.
    TL_RAW_METADATA,
    TL_RAW_STACKS,
    TL_RAW_EVENTS,
    TL_RAW_SEQUENCE_POINT,
} tl_raw_kind;

// Gets the contents of each whole block of version 4 or 5, after its events have been handled.
typedef struct {
    void (*take)(void *context, tl_raw_kind kind, tl_bytes contents); // May be NULL.
    void *context;
} tl_block_tap;

enum {
    TL_MOST_CONSUMERS = 6
};

typedef struct {
    tl_event_consumer consumers[TL_MOST_CONSUMERS]; // Unused ones are zeroed.
    tl_raw_stacks *stacks;                          // Receives the stacks; NULL skips them.
    // A version 6 capture may hold many processes, whose addresses and ids collide. Consumers get the events
    // of `process_id` alone. If that is 0 they get all but those of a second .NET runtime, unless they ask.
    uint32_t process_id;
    bool every_runtime;
    tl_block_tap tap;
    bool may_use_threads; // Handlers may then be called on any thread, though one at a time.
    bool is_endless;      // A live session: memory must not grow, even if some lost events then go uncounted.
} tl_nettrace_readers;

// Fills `capture` (from `arena`) as it goes. A stream that is cut off or damaged after its header is read as
// far as possible and noted in `capture`; the caller reports that, knowing what it costs.
bool tl_read_nettrace(tl_arena *arena, tl_stream *stream, const tl_nettrace_readers *readers,
                      tl_capture *capture);

// What is missing if a capture is cut off. That depends on what its reader needs, and on the other captures.
typedef enum {
    TL_CUT_LOSES_ENDING,
    TL_CUT_LOSES_EVENTS,
    TL_CUT_LOSES_EVENTS_BUT_NO_NAMES, // Another capture of the process has the names.
    TL_CUT_LOSES_EVENTS_AND_NAMES
} tl_cut_loss;

// Warns that the capture is cut off, damaged or lost events.
bool tl_report_capture_damage(tl_diag *diag, const tl_capture *capture, tl_cut_loss loss);
