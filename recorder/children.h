// The further .NET processes under the recorded one, or under the launched command.
#pragma once

#include "recorder/launch/launch.h"
#include "recorder/record.h"

typedef struct tl_child tl_child;

typedef struct {
    tl_arena *arena;
    const tl_record_options *options;
    const tl_record_status *status; // The first process's.
    const tl_recording *recording;
    const tl_launch *launch;
    TL_ARRAY(tl_child *) all;
    size_t notes_seen;  // Of the launch's `others`.
    int64_t search_due; // Without a launch, they have to be looked for.
    bool is_open;       // Those that come now are recorded.
    int stop_latch;     // For their recorders.
} tl_children;

// Until this, and without the option `children`, they are only listed.
bool tl_open_children(tl_children *children);
// Takes in those that have started. Each that is recorded gets a thread, and a recording of its own.
void tl_poll_children(tl_children *children);
int64_t tl_size_of_children(const tl_children *children);
// Ends their recordings. Those that come later are let go at once.
void tl_close_children(tl_children *children);
// Warns of those that were recorded, and of those that were not.
void tl_report_children(const tl_children *children);
