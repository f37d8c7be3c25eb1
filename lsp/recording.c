#include "lsp/recording.h"

#include "base/os/time.h"
#include "base/units.h"
#include "library/report.h"
#include "lsp/diagnostics.h"

// A trace that keeps growing is read again at each look. The pause keeps that to a quarter of one core.
static const int64_t LEAST_PAUSE_NS = INT64_C(250) * TL_NS_PER_MS, PAUSE_PER_WORK = 3;
static const int64_t LONGEST_BEGINNING_SECONDS = 10;

static void forget_annotations(tl_lsp_server *server) {
    tl_arena_free(&server->annotations_arena);
    server->annotations = (tl_annotations){.arena = &server->annotations_arena};
    tl_forget_placements(&server->placer);
}

void tl_lsp_close_recording(tl_lsp_server *server) {
    forget_annotations(server);
    tl_close_catalogue(server->catalogue);
    server->catalogue = NULL;
}

static void ask_editor(tl_lsp_server *server, tl_arena *arena, const char *method) {
    tl_lsp_message message;
    if (!tl_lsp_begin_message(arena, &message)) return;
    tl_json_unsigned(&message.json, "id", ++server->requests_sent);
    tl_json_string(&message.json, "method", method);
    tl_lsp_send(server->out, &message);
}

bool tl_redraw(tl_lsp_server *server, tl_arena *arena) {
    tl_forget_placements(&server->placer);
    return tl_publish_diagnostics(server, arena);
}

static bool announce_change(tl_lsp_server *server, tl_arena *arena) {
    tl_lsp_message message;
    if (!tl_redraw(server, arena) || !tl_lsp_begin_notification(arena, &message, "tracelift/changed"))
        return false;
    tl_lsp_end_notification(server, &message);
    if (server->refreshes_hints) ask_editor(server, arena, "workspace/inlayHint/refresh");
    if (server->refreshes_lenses) ask_editor(server, arena, "workspace/codeLens/refresh");
    return tl_ok(arena->diag);
}

static bool append(tl_arena *arena, tl_string_array *strings, const tl_string_array *more) {
    TL_EACH(const char *const, string, more) {
        if (!TL_PUSH(arena, strings, *string)) return false;
    }
    return true;
}

static bool has_just_changed(tl_file_info folder) {
    return folder.modified_ns / TL_NS_PER_SECOND > time(NULL) - LONGEST_BEGINNING_SECONDS;
}

// A recording that has just begun has a manifest, and perhaps a trace without so much as a header. One that
// stays unreadable is an error, since an editor without marks looks like an all-clear.
static bool has_not_begun(const tl_lsp_server *server) {
    tl_error_code error = server->diag.error;
    if (error != TL_ERROR_NO_DATA && error != TL_ERROR_DAMAGED_INPUT && error != TL_ERROR_UNSUPPORTED_FORMAT)
        return false;
    TL_EACH(const char *const, path, &server->options.paths) {
        tl_file_info info = tl_os_path_info(*path);
        if (info.kind == TL_FILE_FOLDER && (error == TL_ERROR_NO_DATA || has_just_changed(info))) return true;
    }
    return false;
}

// The workspace is a place to find the build and its text, if the recording lacks them.
static bool open_catalogue(tl_lsp_server *server, tl_arena *arena) {
    tl_open_options options = server->options;
    options.symbol_folders = options.source_folders = (tl_string_array){0};
    options.needs = TL_REPORT_NEEDS;
    options.details = TL_REPORT_DETAILS | tl_details_for_request(&server->request);
    options.is_long_lived = true;
    if (!append(arena, &options.symbol_folders, &server->options.symbol_folders) ||
        !append(arena, &options.symbol_folders, &server->workspace_folders) ||
        !append(arena, &options.source_folders, &server->options.source_folders) ||
        !append(arena, &options.source_folders, &server->workspace_folders))
        return false;
    return (server->catalogue = tl_open_catalogue(&server->diag, &options)) != NULL;
}

// 0 if there is none.
static int64_t start_of_first_capture(tl_catalogue *catalogue) {
    const tl_trace_set *set = tl_query_traces(catalogue, 0);
    return set && set->traces.count ? set->traces.items[0]->capture.start_unix_ns : 0;
}

// Another recording in the same place may be of another build, with other text under the same paths.
static bool refresh_catalogue(tl_lsp_server *server, bool *changed) {
    if (!tl_refresh_catalogue(server->catalogue, changed)) return false;
    if (*changed && start_of_first_capture(server->catalogue) != server->first_capture_ns)
        tl_lsp_close_recording(server);
    return tl_ok(&server->diag);
}

static bool read_news(tl_lsp_server *server, tl_arena *arena, bool *changed) {
    *changed = false;
    if (!server->options.paths.count) return true;
    if (server->catalogue && !refresh_catalogue(server, changed)) return false;
    if (!server->catalogue) {
        if (!open_catalogue(server, arena)) return false;
        server->first_capture_ns = start_of_first_capture(server->catalogue);
        *changed = true;
    }
    if (!*changed) return true;
    forget_annotations(server);
    return tl_query_annotations(server->catalogue, &server->request, &server->annotations);
}

// Figures of a recording that can no longer be read would be stale, so they go.
static void withdraw_figures(tl_lsp_server *server, tl_arena *arena) {
    tl_diag *diag = &server->diag;
    const tl_diag failed = *diag;
    diag->error = TL_OK;
    tl_lsp_close_recording(server);
    announce_change(server, arena);
    diag->error = failed.error;
    memcpy(diag->message, failed.message, sizeof diag->message);
}

bool tl_follow_recording(tl_lsp_server *server, tl_arena *arena, bool *changed) {
    int64_t start = tl_os_monotonic_ns();
    bool was_open = server->catalogue != NULL;
    if (!read_news(server, arena, changed)) {
        *changed = was_open;
        if (was_open) withdraw_figures(server, arena);
        tl_lsp_close_recording(server);
        if (has_not_begun(server)) server->diag.error = TL_OK;
    } else if (*changed) {
        announce_change(server, arena);
    }
    int64_t end = tl_os_monotonic_ns();
    server->next_look_ns = end + TL_MAX(LEAST_PAUSE_NS, PAUSE_PER_WORK * (end - start));
    return tl_ok(&server->diag);
}

static bool set_paths(const tl_lsp_call *call, const json_t *paths) {
    tl_lsp_server *server = call->server;
    tl_arena_free(&server->paths_arena);
    server->options.paths = (tl_string_array){0};
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (!path || tl_is_pipe(path))
            return tl_fail(&server->diag, TL_ERROR_USAGE, "each of the paths must name a file or a folder.");
        if (!(path = tl_copy_string(&server->paths_arena, path)) ||
            !TL_PUSH(&server->paths_arena, &server->options.paths, path))
            return false;
    }
    return true;
}

bool tl_lsp_open(const tl_lsp_call *call) {
    tl_lsp_server *server = call->server;
    const json_t *paths = tl_lsp_value(call->params, "paths");
    if (!json_is_array(paths))
        return tl_fail(&server->diag, TL_ERROR_USAGE, "the parameter paths must be a list.");
    tl_lsp_close_recording(server);
    tl_set_workspace(&server->placer, &server->workspace_folders);
    bool changed = false;
    if (!set_paths(call, paths) || !tl_follow_recording(server, call->arena, &changed)) {
        server->options.paths.count = 0;
        withdraw_figures(server, call->arena);
        return false;
    }
    tl_json_null(call->json, "result");
    return changed || announce_change(server, call->arena);
}

bool tl_lsp_refresh(const tl_lsp_call *call) {
    bool changed = false;
    if (!tl_follow_recording(call->server, call->arena, &changed)) return false;
    tl_json_begin_object(call->json, "result");
    tl_json_bool(call->json, "changed", changed);
    tl_json_end_object(call->json);
    return true;
}

bool tl_lsp_page(const tl_lsp_call *call) {
    tl_lsp_server *server = call->server;
    if (!server->catalogue) return tl_fail(&server->diag, TL_ERROR_NO_DATA, "nothing has been recorded yet.");
    tl_report_request request = TL_WHOLE_REPORT;
    tl_byte_array html = {0};
    tl_output *out = tl_output_to_memory(call->arena, &html);
    if (!out) return false;
    tl_write_report(server->catalogue, &request, out);
    tl_write_char(out, '\0');
    if (!tl_output_close(out)) return false;
    tl_json_begin_object(call->json, "result");
    tl_json_string(call->json, "html", (const char *)html.items);
    tl_json_end_object(call->json);
    return true;
}
