#include "lsp/server.h"

#include "base/os/time.h"
#include "base/units.h"
#include "lsp/editor.h"
#include "lsp/recording.h"
#include "lsp/views.h"
#include "readers/input/json.h"

// The protocol's error codes, and its types of messages for the user.
enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    SERVER_NOT_INITIALIZED = -32002,
    REQUEST_FAILED = -32803,
    MESSAGE_ERROR = 1,
    MESSAGE_WARNING = 2,
    LONGEST_WAIT_MS = 60 * 1000
};

static bool shut_down(const tl_lsp_call *call) {
    tl_json_null(call->json, "result");
    return call->server->is_shut_down = true;
}

typedef struct {
    const char *method;
    tl_lsp_handler handle;
} route;

static const route requests[] = {
    {"initialize", tl_lsp_initialize},
    {"shutdown", shut_down},
    {"textDocument/inlayHint", tl_lsp_inlay_hints},
    {"textDocument/codeLens", tl_lsp_code_lenses},
    {"textDocument/hover", tl_lsp_hover},
    {"tracelift/open", tl_lsp_open},
    {"tracelift/refresh", tl_lsp_refresh},
    {"tracelift/marks", tl_lsp_marks},
    {"tracelift/locate", tl_lsp_locate},
    {"tracelift/page", tl_lsp_page},
    {0},
};

static const route notifications[] = {
    {"textDocument/didOpen", tl_lsp_did_open},
    {"textDocument/didChange", tl_lsp_did_change},
    {"textDocument/didClose", tl_lsp_did_close},
    {0},
};

static tl_lsp_handler find_handler(const route *routes, const char *method) {
    while (routes->method && strcmp(routes->method, method) != 0) routes++;
    return routes->handle;
}

static bool begin_response(tl_arena *arena, const json_t *id, tl_lsp_message *message) {
    if (!tl_lsp_begin_message(arena, message)) return false;
    if (json_is_integer(id))
        tl_json_integer(&message->json, "id", json_integer_value(id));
    else
        tl_json_string(&message->json, "id", json_string_value(id));
    return true;
}

// `name` is tracelift's own code for it, and may be NULL.
static void send_error(tl_lsp_server *server, tl_arena *arena, const json_t *id, int code, const char *name,
                       const char *text) {
    tl_lsp_message message;
    if (!begin_response(arena, id, &message)) return;
    tl_json_begin_object(&message.json, "error");
    tl_json_integer(&message.json, "code", code);
    tl_json_string(&message.json, "message", text);
    if (name) {
        tl_json_begin_object(&message.json, "data");
        tl_json_string(&message.json, "code", name);
        tl_json_end_object(&message.json);
    }
    tl_json_end_object(&message.json);
    tl_lsp_send(server->out, &message);
}

// Clears the error, so that it can be written about.
static tl_diag take_error(tl_diag *diag) {
    tl_diag failed = *diag;
    diag->error = TL_OK;
    return failed;
}

static void answer(tl_lsp_call *call, const json_t *id, tl_lsp_handler handle) {
    tl_lsp_server *server = call->server;
    tl_lsp_message message;
    call->json = &message.json;
    if (begin_response(call->arena, id, &message) && handle(call)) tl_lsp_send(server->out, &message);
    if (tl_ok(&server->diag)) return;
    const tl_diag failed = take_error(&server->diag);
    send_error(server, call->arena, id, failed.error == TL_ERROR_USAGE ? INVALID_PARAMS : REQUEST_FAILED,
               tl_error_name(failed.error), failed.message);
}

static void handle_request(tl_lsp_call *call, const json_t *id, const char *method) {
    tl_lsp_server *server = call->server;
    tl_lsp_handler handle = find_handler(requests, method);
    bool initializes = handle == tl_lsp_initialize;
    if (!server->is_initialized && !initializes)
        send_error(server, call->arena, id, SERVER_NOT_INITIALIZED, NULL, "initialize must come first.");
    else if (server->is_shut_down || (server->is_initialized && initializes))
        send_error(server, call->arena, id, INVALID_REQUEST, NULL, "it is too late for this request.");
    else if (!handle)
        send_error(server, call->arena, id, METHOD_NOT_FOUND, NULL, "tracelift does not have this method.");
    else
        answer(call, id, handle);
}

static void handle_notification(const tl_lsp_call *call, const char *method) {
    tl_lsp_handler handle = find_handler(notifications, method);
    call->server->has_exited = strcmp(method, "exit") == 0;
    if (handle && call->server->is_initialized) handle(call);
}

static void handle_message(tl_lsp_server *server, tl_arena *arena, const json_t *message) {
    const json_t *id = json_object_get(message, "id");
    const char *method = json_string_value(json_object_get(message, "method"));
    tl_lsp_call call = {.server = server, .arena = arena, .params = json_object_get(message, "params")};
    bool answers_us = !method && (json_object_get(message, "result") || json_object_get(message, "error"));
    if (method && !id)
        handle_notification(&call, method);
    else if (method && (json_is_integer(id) || json_is_string(id)))
        handle_request(&call, id, method);
    else if (!answers_us)
        send_error(server, arena, id, INVALID_REQUEST, NULL, "this is no request, notification or response.");
}

static void handle_body(tl_lsp_server *server, tl_arena *arena, tl_bytes body) {
    json_t *message = tl_parse_json(&server->diag, body);
    if (message)
        handle_message(server, arena, message);
    else
        send_error(server, arena, NULL, PARSE_ERROR, NULL, "the message is not JSON.");
    json_decref(message);
}

static void tell_user(tl_lsp_server *server, tl_arena *arena, const char *method, int type,
                      const char *text) {
    tl_lsp_message message;
    if (!tl_lsp_begin_notification(arena, &message, method)) return;
    tl_json_integer(&message.json, "type", type);
    tl_json_string(&message.json, "message", text);
    tl_lsp_end_notification(server, &message);
}

// An error that no request is there to take is shown to the user, but not again and again.
static void report_outcome(tl_lsp_server *server, tl_arena *arena) {
    const tl_diag outcome = take_error(&server->diag);
    if (!tl_ok(&outcome) && strcmp(outcome.message, server->last_complaint) != 0) {
        memcpy(server->last_complaint, outcome.message, sizeof outcome.message);
        tell_user(server, arena, "window/showMessage", MESSAGE_ERROR, outcome.message);
    }
    for (size_t i = 0; i < outcome.warning_count; i++)
        tell_user(server, arena, "window/logMessage", MESSAGE_WARNING, outcome.warnings[i].message);
    tl_diag_free(&server->diag);
    server->diag.error = TL_OK;
}

static int time_to_next_look_ms(const tl_lsp_server *server) {
    if (!server->is_initialized || server->is_shut_down || !server->options.paths.count)
        return LONGEST_WAIT_MS;
    int64_t left = (server->next_look_ns - tl_os_monotonic_ns() + TL_NS_PER_MS - 1) / TL_NS_PER_MS;
    return (int)TL_MAX(TL_MIN(left, LONGEST_WAIT_MS), 0);
}

// False at the end of the input.
static bool take_turn(tl_lsp_server *server, tl_arena *arena, tl_lsp_input *input) {
    int wait_ms = time_to_next_look_ms(server);
    bool changed = false;
    tl_bytes body;
    if (!wait_ms) {
        tl_follow_recording(server, arena, &changed);
        return true;
    }
    tl_lsp_event event = tl_lsp_receive(input, wait_ms, &body);
    if (event == TL_LSP_MESSAGE) handle_body(server, arena, body);
    if (event == TL_LSP_BAD_HEADER)
        send_error(server, arena, NULL, PARSE_ERROR, NULL,
                   "a message's header has no usable Content-Length.");
    return event != TL_LSP_END;
}

static void start(tl_lsp_server *server) {
    tl_arena empty = tl_arena_new(&server->diag);
    server->arena = server->paths_arena = server->annotations_arena = server->published_arena = empty;
    server->documents.arena = &server->arena;
    server->placer = (tl_placer){.documents = &server->documents, .listing_arena = empty, .arena = empty};
    server->annotations.arena = &server->annotations_arena;
}

static void stop(tl_lsp_server *server) {
    tl_lsp_close_recording(server);
    tl_close_documents(&server->documents);
    tl_arena_free(&server->placer.listing_arena);
    tl_arena_free(&server->published_arena);
    tl_arena_free(&server->paths_arena);
    tl_arena_free(&server->arena);
}

bool tl_serve_editor(int input, tl_output *out, const tl_open_options *options,
                     const tl_profile_request *request) {
    tl_lsp_server server = {
        .diag = {.strict = out->arena->diag->strict, .threads = out->arena->diag->threads},
        .out = out,
        .options = *options,
        .request = *request};
    tl_lsp_input messages = {.arena = &server.arena, .descriptor = input};
    start(&server);
    for (bool goes_on = true; goes_on && !server.has_exited && !out->stopped;) {
        tl_arena arena = tl_arena_new(&server.diag);
        goes_on = take_turn(&server, &arena, &messages);
        report_outcome(&server, &arena);
        tl_arena_free(&arena);
    }
    stop(&server);
    return server.is_shut_down || !server.has_exited;
}
