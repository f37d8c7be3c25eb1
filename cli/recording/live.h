// What `record` shows on standard error while it runs.
#pragma once

#include "cli/recording/snapshots.h"
#include "recorder/record.h"

typedef struct {
    tl_cli *cli;
    const tl_record_options *options;
    bool started;
    // A launched program writes to the same terminal, so a line that is redrawn would spoil its output.
    bool shares_terminal;
    int64_t next_line;
    tl_leak_watch watch;
} tl_live_view;

tl_live_view tl_live_view_new(tl_cli *cli, const tl_record_options *options);
void tl_live_view_free(tl_live_view *view);
// The view must not move while the observer is in use.
tl_record_observer tl_live_observer(tl_live_view *view);
