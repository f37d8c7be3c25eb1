// What the server's files share.
#pragma once

#include "library/annotations.h"
#include "lsp/placement.h"
#include "lsp/transport.h"

#include <jansson.h>

typedef struct {
    tl_diag diag;   // Of the message in hand. Every arena here reports to it.
    tl_arena arena; // Lasts as long as the server.
    tl_output *out;
    bool is_initialized, is_shut_down, has_exited;
    bool refreshes_hints, refreshes_lenses; // The editor can be asked to.
    uint64_t requests_sent;

    tl_string_array workspace_folders;
    tl_lsp_documents documents;
    tl_placer placer;

    tl_open_options options;
    tl_profile_request request;
    tl_arena paths_arena;
    tl_catalogue *catalogue;  // NULL until the paths hold a capture.
    int64_t first_capture_ns; // When it began, which tells one recording from the next.
    int64_t next_look_ns;     // When to look for new files.
    char last_complaint[TL_MESSAGE_SIZE];

    tl_arena annotations_arena;
    tl_annotations annotations;
    tl_arena published_arena;
    tl_string_array published_uris; // Those that have diagnostics.
} tl_lsp_server;

// One message from the editor.
typedef struct {
    tl_lsp_server *server;
    tl_arena *arena;
    const json_t *params;
    tl_json *json; // A request's handler writes the member "result" to it.
} tl_lsp_call;

// Each returns false with an error in the diag. TL_ERROR_USAGE means that the parameters are wrong.
typedef bool (*tl_lsp_handler)(const tl_lsp_call *call);

// The value at a path of keys such as "textDocument.uri"; NULL if there is none.
const json_t *tl_lsp_value(const json_t *object, const char *path);
// These fail if the parameter is missing or of another type.
const char *tl_lsp_text(const tl_lsp_call *call, const json_t *object, const char *path);
bool tl_lsp_position_at(const tl_lsp_call *call, const json_t *object, const char *path,
                        tl_lsp_position *position);
void tl_lsp_write_position(tl_json *json, const char *key, tl_lsp_position position);
// A range over the text of a line, without its indentation.
void tl_lsp_write_range(tl_json *json, const tl_placement *placement, uint32_t line);
// Begins a notification and its "params". End it with tl_lsp_end_notification().
bool tl_lsp_begin_notification(tl_arena *arena, tl_lsp_message *message, const char *method);
void tl_lsp_end_notification(tl_lsp_server *server, tl_lsp_message *message);
