// The handlers for what DiagnosticSource passes on. Each event has a source, a name, and pairs of strings.
#include "dotnet/request_events.h"
#include "dotnet/request_names.h"
#include "readers/requests/reader.h"

enum {
    NS_PER_TICK = 100,
    MOST_DIGITS = 15
};

typedef struct {
    tl_bytes source, name; // UTF-16, as are the keys and values.
    tl_cursor arguments;
} bridged_event;

static bridged_event read_bridged(const tl_event *event) {
    bridged_event bridged = {.arguments = tl_payload(event)};
    bridged.source = tl_read_utf16z(&bridged.arguments);
    bridged.name = tl_read_utf16z(&bridged.arguments);
    tl_read_u16(&bridged.arguments); // How many there are.
    return bridged;
}

static bool starts_with(tl_bytes utf16, const char *ascii) {
    for (size_t i = 0; ascii[i]; i++)
        if (2 * i >= utf16.size || tl_load_u16(utf16.data + 2 * i) != ascii[i]) return false;
    return true;
}

static bool is(tl_bytes utf16, const char *ascii) {
    return utf16.size == 2 * strlen(ascii) && starts_with(utf16, ascii);
}

// Its `data` is NULL if there is no such argument.
static tl_bytes argument(const bridged_event *bridged, const char *key) {
    for (tl_cursor cursor = bridged->arguments; tl_left(&cursor);) {
        bool matches = is(tl_read_utf16z(&cursor), key);
        tl_bytes value = tl_read_utf16z(&cursor);
        if (matches) return value;
    }
    return (tl_bytes){0};
}

// 0 for anything but a number.
static int64_t number_argument(const bridged_event *bridged, const char *key) {
    tl_bytes digits = argument(bridged, key);
    int64_t number = 0;
    for (size_t i = 0; i < digits.size / 2; i++) {
        uint16_t digit = tl_load_u16(digits.data + 2 * i);
        if (digit < '0' || digit > '9' || i == MOST_DIGITS) return 0;
        number = 10 * number + (digit - '0');
    }
    return number;
}

static bool add_argument(tl_request_reader *reader, tl_text *to, const bridged_event *bridged,
                         const char *key) {
    tl_bytes value = argument(bridged, key);
    return !value.size || tl_text_add_utf16(reader->scratch, to, value);
}

static tl_request_note note_of(const tl_request_reader *reader, tl_note_kind kind, int64_t number) {
    return (tl_request_note){.kind = kind, .number = number, .text = (uint32_t)reader->texts.count};
}

static bool note_route(tl_request_reader *reader, const tl_event *event, const bridged_event *bridged) {
    tl_request_note note = note_of(reader, TL_NOTE_ROUTE, 0);
    if (!argument(bridged, "*Enumerate").data) return true;
    return add_argument(reader, &reader->texts, bridged, "*Enumerate") &&
           tl_add_request_note(reader, event, note);
}

static bool note_status(tl_request_reader *reader, const tl_event *event, const bridged_event *bridged) {
    return tl_add_request_note(reader, event,
                               note_of(reader, TL_NOTE_STATUS, number_argument(bridged, "StatusCode")));
}

static bool note_command(tl_request_reader *reader, const tl_event *event, const bridged_event *bridged) {
    tl_request_note note = note_of(reader, TL_NOTE_SQL_DONE, NS_PER_TICK * number_argument(bridged, "Ticks"));
    reader->text.count = 0;
    return add_argument(reader, &reader->text, bridged, "CommandText") &&
           tl_add_sql_without_literals(reader->scratch, &reader->texts, tl_text_string(&reader->text)) &&
           tl_add_request_note(reader, event, note);
}

static bool note_http_call(tl_request_reader *reader, const tl_event *event, const bridged_event *bridged) {
    tl_request_note note =
        note_of(reader, TL_NOTE_HTTP_DONE, NS_PER_TICK * number_argument(bridged, "Ticks"));
    reader->has_listener_calls = true;
    reader->text.count = 0;
    return add_argument(reader, &reader->text, bridged, "AbsolutePath") &&
           add_argument(reader, &reader->texts, bridged, "Method") &&
           TL_PUSH(reader->scratch, &reader->texts, ' ') &&
           add_argument(reader, &reader->texts, bridged, "Authority") &&
           tl_add_path_without_ids(reader->scratch, &reader->texts, tl_text_string(&reader->text)) &&
           tl_add_request_note(reader, event, note);
}

static bool on_listener_event(void *context, const tl_event *event) {
    tl_request_reader *reader = context;
    bridged_event bridged = read_bridged(event);
    if (is(bridged.name, TL_ROUTE_MATCHED)) {
        reader->has_routes = true;
        return note_route(reader, event, &bridged);
    }
    if (is(bridged.name, TL_REQUEST_ENDED) || is(bridged.name, TL_REQUEST_FAILED) ||
        is(bridged.name, TL_REQUEST_ACTIVITY_STOPPED))
        return note_status(reader, event, &bridged) && note_route(reader, event, &bridged);
    if (is(bridged.name, TL_COMMAND_EXECUTED) || is(bridged.name, TL_COMMAND_FAILED))
        return note_command(reader, event, &bridged);
    return !is(bridged.name, TL_HTTP_CALL_STOPPED) || note_http_call(reader, event, &bridged);
}

// Requests, outgoing calls and Npgsql's commands have events of their own, which say more.
static bool has_own_events(const tl_request_reader *reader, const bridged_event *bridged) {
    return is(bridged->source, "Microsoft.AspNetCore") || starts_with(bridged->source, "System.Net.") ||
           starts_with(bridged->source, "Experimental.System.Net.") ||
           starts_with(bridged->name, "Microsoft.AspNetCore.Hosting.") ||
           starts_with(bridged->name, "System.Net.") ||
           (reader->has_commands && is(bridged->source, "Npgsql"));
}

static bool note_activity(tl_request_reader *reader, const tl_event *event, tl_note_kind kind) {
    bridged_event bridged = read_bridged(event);
    if (has_own_events(reader, &bridged)) return true;
    int64_t ticks = kind == TL_NOTE_ACTIVITY_STOP ? number_argument(&bridged, "Ticks") : 0;
    tl_request_note note = note_of(reader, kind, NS_PER_TICK * ticks);
    return tl_text_add_utf16(reader->scratch, &reader->texts, bridged.source) &&
           (!bridged.source.size || TL_PUSH(reader->scratch, &reader->texts, ' ')) &&
           tl_text_add_utf16(reader->scratch, &reader->texts, bridged.name) &&
           tl_add_request_note(reader, event, note);
}

static bool on_activity_start(void *context, const tl_event *event) {
    return note_activity(context, event, TL_NOTE_ACTIVITY);
}

static bool on_activity_stop(void *context, const tl_event *event) {
    return note_activity(context, event, TL_NOTE_ACTIVITY_STOP);
}

// These events are numbered as they are first written, so only their names tell them apart.
tl_event_handler tl_select_bridge_handler(const tl_event_type *type) {
    if (strcmp(type->name, "Event") == 0) return on_listener_event;
    if (strcmp(type->name, "ActivityStart") == 0) return on_activity_start;
    return strcmp(type->name, "ActivityStop") == 0 ? on_activity_stop : NULL;
}
