// Reading and writing the values that many messages have.
#include "lsp/state.h"

const json_t *tl_lsp_value(const json_t *object, const char *path) {
    while (object && *path) {
        size_t length = strcspn(path, ".");
        object = json_object_getn(object, path, length);
        path += length + (path[length] == '.');
    }
    return object;
}

static bool fail_for_parameter(const tl_lsp_call *call, const char *path, const char *kind) {
    return tl_fail(call->arena->diag, TL_ERROR_USAGE, "the parameter %s must be %s.", path, kind);
}

const char *tl_lsp_text(const tl_lsp_call *call, const json_t *object, const char *path) {
    const char *text = json_string_value(tl_lsp_value(object, path));
    if (!text) fail_for_parameter(call, path, "a string");
    return text;
}

static bool read_index(const json_t *value, uint32_t *index) {
    json_int_t number = json_integer_value(value);
    *index = (uint32_t)TL_MIN(number, INT32_MAX);
    return json_is_integer(value) && number >= 0;
}

bool tl_lsp_position_at(const tl_lsp_call *call, const json_t *object, const char *path,
                        tl_lsp_position *position) {
    const json_t *value = tl_lsp_value(object, path);
    return (read_index(json_object_get(value, "line"), &position->line) &&
            read_index(json_object_get(value, "character"), &position->character)) ||
           fail_for_parameter(call, path, "a position");
}

void tl_lsp_write_position(tl_json *json, const char *key, tl_lsp_position position) {
    tl_json_begin_object(json, key);
    tl_json_integer(json, "line", position.line);
    tl_json_integer(json, "character", position.character);
    tl_json_end_object(json);
}

void tl_lsp_write_range(tl_json *json, const tl_placement *placement, uint32_t line) {
    const char *text = line < placement->lines.count ? placement->lines.items[line] : "";
    tl_json_begin_object(json, "range");
    tl_lsp_write_position(json, "start", (tl_lsp_position){line, (uint32_t)strspn(text, " \t")});
    tl_lsp_write_position(json, "end", (tl_lsp_position){line, tl_utf16_length(text)});
    tl_json_end_object(json);
}

bool tl_lsp_begin_notification(tl_arena *arena, tl_lsp_message *message, const char *method) {
    if (!tl_lsp_begin_message(arena, message)) return false;
    tl_json_string(&message->json, "method", method);
    tl_json_begin_object(&message->json, "params");
    return true;
}

void tl_lsp_end_notification(tl_lsp_server *server, tl_lsp_message *message) {
    tl_json_end_object(&message->json);
    tl_lsp_send(server->out, message);
}
