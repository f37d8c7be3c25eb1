#include "cli/recording/live.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/units.h"
#include "cli/console.h"
#include "writers/heap/wording.h"

#include <stdio.h>

enum {
    MOST_SUSPECTS = 3,
    FIRST_LINE_SECONDS = 2,
    LINE_EVERY_SECONDS = 10
};

tl_live_view tl_live_view_new(tl_cli *cli, const tl_record_options *options) {
    return (tl_live_view){.cli = cli,
                          .options = options,
                          .shares_terminal = !options->process && tl_os_is_terminal(TL_STANDARD_OUTPUT),
                          .next_line = (int64_t)FIRST_LINE_SECONDS * TL_NS_PER_SECOND};
}

void tl_live_view_free(tl_live_view *view) {
    tl_leak_watch_free(&view->watch);
}

static void show_status(tl_live_view *view, const tl_record_status *status) {
    if (!view->cli->diag->on_progress) return;
    char line[TL_MESSAGE_SIZE];
    long long seconds = status->elapsed / TL_NS_PER_SECOND;
    snprintf(line, sizeof line, "%lld:%02lld  %s written  heap %s  %s lost events", seconds / 60,
             seconds % 60, tl_show_bytes(status->bytes).text,
             status->heap_bytes ? tl_show_bytes((int64_t)status->heap_bytes).text : "?",
             tl_show_count((int64_t)status->lost_events).text);
    size_t width = tl_terminal_of(TL_STANDARD_ERROR).width;
    if (!view->shares_terminal) {
        if (width && width < sizeof line) line[width - 2] = '\0'; // A line that wraps cannot be drawn over.
        tl_progress(view->cli->diag, line, 0, 0);
    } else if (status->elapsed >= view->next_line) {
        tl_say("tracelift", TL_DIM, "%s", line);
        view->next_line = status->elapsed + (int64_t)LINE_EVERY_SECONDS * TL_NS_PER_SECOND;
    }
}

static const char *show_bounds(const tl_live_view *view) {
    int64_t time = view->options->flight.keep_time, size = view->options->flight.keep_size;
    const char *text = !time && !size
                           ? ""
                           : tl_format(view->cli->arena, ", keeping the latest %s%s%s",
                                       time ? tl_show_duration(time).text : "",
                                       time && size ? " within " : "", size ? tl_show_bytes(size).text : "");
    return text ? text : "";
}

static tl_shown show_measure(const tl_firing *firing) {
    switch (firing->rule->kind) {
    case TL_TRIGGER_CPU: return tl_show_percent((double)firing->value / 1000);
    case TL_TRIGGER_MEMORY: return tl_show_bytes(firing->value);
    default: return firing->value ? tl_show_duration(firing->value) : (tl_shown){""};
    }
}

static void on_save(void *context, tl_save_news news, const tl_firing *firing, const char *folder) {
    const tl_live_view *view = context;
    const char *rule = firing->rule->text;
    tl_clear_progress(view->cli->diag);
    switch (news) {
    case TL_SAVE_BEGUN:
        tl_say("trigger", TL_YELLOW, "%s fired%s%s.", rule, firing->value ? ", with " : "",
               show_measure(firing).text);
        break;
    case TL_SAVE_FINISHED: tl_say("trigger", TL_YELLOW, "saved %s", folder); break;
    case TL_SAVE_COOLING_DOWN:
        tl_say("trigger", TL_DIM, "%s came within --cooldown of the last, so nothing is saved.", rule);
        break;
    case TL_SAVE_OVER_CAP:
        tl_say("warning", TL_YELLOW,
               "%s fired, but %s has reached --max-saves. Move spans away to make room.", rule, folder);
        break;
    case TL_SAVE_LACKS_LIMIT:
        tl_say("warning", TL_YELLOW,
               "%s cannot fire: no memory limit of the program can be seen. Give a size instead.", rule);
        break;
    }
}

static void on_status(void *context, tl_record_phase phase, const tl_record_status *status) {
    tl_live_view *view = context;
    const tl_process *process = &status->target.process;
    if (phase == TL_RECORD_RUNNING) {
        show_status(view, status);
        return;
    }
    tl_diag *diag = view->cli->diag;
    tl_clear_progress(diag);
    view->started |= phase == TL_RECORD_STARTED;
    if (phase == TL_RECORD_STARTED)
        tl_say(NULL, NULL, "Recording %s (process %d, .NET %s) to %s%s. Ctrl-C stops.", process->name,
               process->pid, process->version, view->options->recording.folder, show_bounds(view));
    else
        tl_say("tracelift", TL_DIM, "the recording has stopped%s%s The program runs on; Ctrl-C ends it.",
               tl_ok(diag) ? "." : ": ", diag->message);
}

static bool on_snapshot(void *context, const tl_taken_snapshot *snapshot) {
    tl_live_view *view = context;
    tl_digest_snapshot(view->cli, snapshot->path, &view->watch);
    if (!view->cli->diag->on_progress) return tl_ok(view->cli->diag);
    const tl_leak_report *leaks = &view->watch.leaks;
    tl_clear_progress(view->cli->diag);
    tl_say("tracelift", TL_DIM, "snapshot %zu: %s objects, %s%s", view->watch.taken,
           tl_show_count((int64_t)snapshot->objects).text, tl_show_bytes((int64_t)snapshot->bytes).text,
           leaks->whole_snapshots > 1 && !leaks->suspects.count ? "; nothing grew" : "");
    for (size_t i = 0; i < TL_MIN(leaks->leaks.count, MOST_SUSPECTS); i++) {
        const tl_leak *leak = &leaks->leaks.items[i];
        tl_say("  suspect", TL_YELLOW, "%s  %s", tl_confidence_mark(leak->confidence),
               tl_show_leak(&view->watch.report_arena, leak));
    }
    return tl_ok(view->cli->diag);
}

tl_record_observer tl_live_observer(tl_live_view *view) {
    return (tl_record_observer){view, on_status, on_snapshot, on_save};
}
