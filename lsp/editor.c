#include "lsp/editor.h"

#include "base/text.h"
#include "lsp/recording.h"
#include "lsp/uri.h"
#include "tracelift_version.h"

enum {
    SYNC_WHOLE_TEXT = 1
};

static bool add_workspace_folder(const tl_lsp_call *call, const json_t *uri) {
    tl_lsp_server *server = call->server;
    const char *path = tl_path_of_uri(call->arena, json_string_value(uri));
    if (!path || tl_os_path_info(path).kind != TL_FILE_FOLDER || !tl_os_can_read(path))
        return tl_ok(&server->diag);
    size_t length = strlen(path);
    if (length > 1 && path[length - 1] == '/') length--;
    return tl_add_string_once(&server->arena, &server->workspace_folders, path, length);
}

static bool read_workspace(const tl_lsp_call *call) {
    const json_t *folders = tl_lsp_value(call->params, "workspaceFolders");
    for (size_t i = 0; i < json_array_size(folders); i++)
        if (!add_workspace_folder(call, json_object_get(json_array_get(folders, i), "uri"))) return false;
    if (!add_workspace_folder(call, tl_lsp_value(call->params, "rootUri"))) return false;
    tl_set_workspace(&call->server->placer, &call->server->workspace_folders);
    return true;
}

static void write_capabilities(tl_json *json) {
    tl_json_begin_object(json, "capabilities");
    tl_json_begin_object(json, "textDocumentSync");
    tl_json_bool(json, "openClose", true);
    tl_json_integer(json, "change", SYNC_WHOLE_TEXT);
    tl_json_end_object(json);
    tl_json_bool(json, "inlayHintProvider", true);
    tl_json_bool(json, "hoverProvider", true);
    tl_json_begin_object(json, "codeLensProvider");
    tl_json_end_object(json);
    tl_json_end_object(json);
}

bool tl_lsp_initialize(const tl_lsp_call *call) {
    tl_lsp_server *server = call->server;
    const json_t *workspace = tl_lsp_value(call->params, "capabilities.workspace");
    server->refreshes_hints = json_is_true(tl_lsp_value(workspace, "inlayHint.refreshSupport"));
    server->refreshes_lenses = json_is_true(tl_lsp_value(workspace, "codeLens.refreshSupport"));
    if (!read_workspace(call)) return false;
    tl_json_begin_object(call->json, "result");
    write_capabilities(call->json);
    tl_json_begin_object(call->json, "serverInfo");
    tl_json_string(call->json, "name", "tracelift");
    tl_json_string(call->json, "version", TL_VERSION);
    tl_json_end_object(call->json);
    tl_json_end_object(call->json);
    return server->is_initialized = true;
}

bool tl_lsp_did_open(const tl_lsp_call *call) {
    const char *uri = tl_lsp_text(call, call->params, "textDocument.uri");
    const char *text = tl_lsp_text(call, call->params, "textDocument.text");
    return uri && text && tl_set_document(&call->server->documents, uri, text) &&
           tl_redraw(call->server, call->arena);
}

// NULL on failure.
static const char *apply_change(const tl_lsp_call *call, const json_t *change, const char *text) {
    const char *replacement = tl_lsp_text(call, change, "text");
    tl_lsp_position start, end;
    if (!replacement || !json_is_object(tl_lsp_value(change, "range"))) return replacement;
    if (!tl_lsp_position_at(call, change, "range.start", &start) ||
        !tl_lsp_position_at(call, change, "range.end", &end))
        return NULL;
    return tl_replace_range(call->arena, text, start, end, replacement);
}

bool tl_lsp_did_change(const tl_lsp_call *call) {
    const char *uri = tl_lsp_text(call, call->params, "textDocument.uri");
    if (!uri) return false;
    const tl_lsp_document *document = tl_find_document(&call->server->documents, uri);
    if (!document) return tl_fail(call->arena->diag, TL_ERROR_USAGE, "%s was changed, but is not open.", uri);
    const json_t *changes = tl_lsp_value(call->params, "contentChanges");
    const char *text = document->text;
    for (size_t i = 0; text && i < json_array_size(changes); i++)
        text = apply_change(call, json_array_get(changes, i), text);
    return text && tl_set_document(&call->server->documents, uri, text) &&
           tl_redraw(call->server, call->arena);
}

bool tl_lsp_did_close(const tl_lsp_call *call) {
    const char *uri = tl_lsp_text(call, call->params, "textDocument.uri");
    if (uri) tl_close_document(&call->server->documents, uri);
    return uri && tl_redraw(call->server, call->arena);
}
