#include "cli/recording/summary.h"

#include "cli/console.h"
#include "cli/results.h"

bool tl_print_record_summary(tl_live_view *view, const tl_record_status *status) {
    tl_clear_progress(view->cli->diag);
    if (tl_ok(view->cli->diag))
        tl_say(NULL, NULL, "Recorded %s to %s (%s).", tl_show_duration(status->elapsed).text,
               view->options->recording.folder, tl_show_bytes(status->bytes).text);
    return tl_ok(view->cli->diag);
}
