#include "writers/text/event_lines.h"

#include "base/os/time.h"
#include "base/units.h"
#include "writers/text/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

tl_event_writer *tl_event_writer_new(tl_arena *arena, tl_output *out, tl_terminal terminal) {
    tl_event_writer *writer = TL_NEW(arena, tl_event_writer, 1);
    if (!writer) return NULL;
    *writer = (tl_event_writer){.out = out, .terminal = terminal};
    return (writer->renderer = tl_output_to_memory(arena, &writer->rendered)) ? writer : NULL;
}

static void write_unsigned(tl_output *out, uint64_t value) {
    if (value <= INT64_MAX)
        tl_write_integer(out, (int64_t)value);
    else
        tl_print(out, "%" PRIu64, value);
}

// With the fewest digits that read back as the same number.
static void write_real(tl_output *out, const tl_value *value) {
    bool single = value->kind == TL_VALUE_FLOAT;
    char text[32];
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value->real);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == value->real) break;
    }
    tl_write_string(out, text);
}

static void write_hex_bytes(tl_output *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++)
        tl_write(out, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
}

static void write_guid(tl_output *out, const uint8_t *bytes) {
    tl_print(out, "%08" PRIx32 "-%04x-%04x-%02x%02x-", tl_load_u32(bytes), tl_load_u16(bytes + 4),
             tl_load_u16(bytes + 6), bytes[8], bytes[9]);
    write_hex_bytes(out, bytes + 10, 6);
}

static void write_filetime(tl_output *out, uint64_t steps) {
    const uint64_t steps_per_second = 10000000;
    const int64_t seconds_before_1970 = 11644473600;
    struct tm date = {0};
    tl_os_utc_date((int64_t)(steps / steps_per_second) - seconds_before_1970, &date);
    tl_print(out, "%04d-%02d-%02dT%02d:%02d:%02d.%07" PRIu64 "Z", date.tm_year + 1900, date.tm_mon + 1,
             date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec, steps % steps_per_second);
}

// Writes a value that JSON puts in quotes but that never needs escaping, such as a GUID.
static void write_token(tl_output *out, const tl_value *value, bool as_json) {
    if (as_json) tl_write_char(out, '"');
    if (value->kind == TL_VALUE_GUID)
        write_guid(out, value->bytes.data);
    else if (value->kind == TL_VALUE_BYTES)
        write_hex_bytes(out, value->bytes.data, value->bytes.size);
    else if (value->kind == TL_VALUE_FILETIME)
        write_filetime(out, value->natural);
    else
        tl_print(out, "0x%" PRIx64, value->natural);
    if (as_json) tl_write_char(out, '"');
}

static void write_string(tl_event_writer *writer, tl_output *out, const tl_value *value) {
    writer->string.count = 0;
    if (value->kind == TL_VALUE_UTF16)
        tl_text_add_utf16(out->arena, &writer->string, value->bytes);
    else
        tl_text_add(out->arena, &writer->string, value->bytes.data, value->bytes.size);
    tl_write_json_string(out, tl_text_string(&writer->string));
}

static void write_value(tl_event_writer *writer, tl_output *out, const tl_value *value, bool as_json) {
    switch (value->kind) {
    case TL_VALUE_BOOL: tl_write_string(out, value->natural ? "true" : "false"); break;
    case TL_VALUE_SIGNED: tl_write_integer(out, value->integer); break;
    case TL_VALUE_UNSIGNED:
    case TL_VALUE_FLAGS:
        if (!as_json && value->meaning)
            tl_write_string(out, value->meaning);
        else if (!as_json && value->kind == TL_VALUE_FLAGS)
            write_token(out, value, false);
        else
            write_unsigned(out, value->natural);
        break;
    case TL_VALUE_FLOAT:
    case TL_VALUE_DOUBLE:
        if (as_json && !isfinite(value->real))
            tl_write_string(out, "null");
        else
            write_real(out, value);
        break;
    case TL_VALUE_ADDRESS:
    case TL_VALUE_FILETIME:
    case TL_VALUE_GUID:
    case TL_VALUE_BYTES: write_token(out, value, as_json); break;
    case TL_VALUE_UTF16:
    case TL_VALUE_UTF8: write_string(writer, out, value); break;
    case TL_VALUE_STRUCT: tl_write_char(out, '{'); break;
    case TL_VALUE_ARRAY: tl_write_char(out, '['); break;
    case TL_VALUE_STRUCT_END: tl_write_char(out, '}'); break;
    case TL_VALUE_ARRAY_END: tl_write_char(out, ']'); break;
    }
}

static void write_fields(tl_event_writer *writer, tl_output *out, const tl_event_record *event,
                         bool as_json) {
    bool is_first = true;
    if (as_json) tl_write_char(out, '{');
    TL_EACH(const tl_value, value, &event->fields) {
        if (!is_first && value->kind < TL_VALUE_STRUCT_END) tl_write_char(out, as_json ? ',' : ' ');
        if (value->name) {
            (as_json ? tl_write_json_string : tl_write_plain)(out, value->name);
            tl_write_char(out, as_json ? ':' : '=');
        }
        write_value(writer, out, value, as_json);
        is_first = value->kind == TL_VALUE_STRUCT || value->kind == TL_VALUE_ARRAY;
    }
    if (as_json) tl_write_char(out, '}');
}

static const char *render_fields(tl_event_writer *writer, const tl_event_record *event, bool as_json) {
    writer->rendered.count = 0;
    write_fields(writer, writer->renderer, event, as_json);
    tl_write_char(writer->renderer, '\0');
    tl_output_flush(writer->renderer);
    return writer->renderer->stopped ? "" : (const char *)writer->rendered.items;
}

const char *tl_event_fields_text(tl_event_writer *writer, const tl_event_record *event) {
    return render_fields(writer, event, false);
}

void tl_write_event_text_header(tl_event_writer *writer) {
    tl_write_style(writer->out, TL_DIM, writer->terminal);
    tl_print(writer->out, "%12s  %7s  Event", "Time (ms)", "Thread");
    tl_write_style(writer->out, TL_RESET, writer->terminal);
    tl_write_char(writer->out, '\n');
}

static void write_frames_text(tl_output *out, const tl_event_frame_array *frames) {
    TL_EACH(const tl_event_frame, frame, frames) {
        tl_print(out, "%25s", "");
        tl_write_plain(out, frame->display);
        if (frame->file && frame->line) {
            tl_write_string(out, "  ");
            tl_write_plain(out, tl_base_name(frame->file));
            tl_print(out, ":%" PRIu32, frame->line);
        }
        tl_write_char(out, '\n');
    }
}

static void write_frames_json(tl_json *json, const tl_event_frame_array *frames) {
    tl_json_begin_array(json, "stack");
    TL_EACH(const tl_event_frame, frame, frames) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "function", frame->function);
        tl_json_string(json, "display", frame->display);
        tl_json_string(json, "file", frame->file);
        if (frame->file && frame->line)
            tl_json_unsigned(json, "line", frame->line);
        else
            tl_json_null(json, "line");
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

void tl_write_event_text(tl_event_writer *writer, const tl_event_record *event) {
    tl_output *out = writer->out;
    tl_print(out, "%12.3f  %7" PRIu64 "  ", (double)event->time / TL_NS_PER_MS, event->thread_id);
    tl_write_plain(out, event->provider);
    tl_write_char(out, '/');
    tl_write_style(out, TL_BOLD, writer->terminal);
    tl_write_plain(out, event->name);
    tl_write_style(out, TL_RESET, writer->terminal);
    if (event->fields.count) tl_write_string(out, "  ");
    write_fields(writer, out, event, false);
    if (event->activity) {
        tl_write_string(out, "  in activity ");
        write_guid(out, event->activity);
    }
    tl_write_char(out, '\n');
    write_frames_text(out, &event->frames);
}

void tl_write_event_json(tl_event_writer *writer, const tl_event_record *event) {
    tl_output *out = writer->out;
    tl_json json = {.out = out};
    tl_json_begin_object(&json, NULL);
    tl_json_milliseconds(&json, "time_ms", event->time);
    tl_json_unsigned(&json, "thread", event->thread_id);
    tl_json_string(&json, "provider", event->provider);
    tl_json_string(&json, "name", event->name);
    tl_json_integer(&json, "id", event->id);
    tl_json_integer(&json, "version", event->version);
    tl_json_string(&json, "capture", event->capture);
    tl_write_string(out, ",\"fields\":");
    write_fields(writer, out, event, true);
    if (event->activity) {
        tl_write_string(out, ",\"activity\":");
        write_token(out, &(tl_value){TL_VALUE_GUID, .bytes = {event->activity, TL_GUID_SIZE}}, true);
    }
    if (event->frames.count) write_frames_json(&json, &event->frames);
    tl_json_end_object(&json);
}

void tl_write_event_csv_header(tl_event_writer *writer) {
    tl_write_string(writer->out, "time_ms,thread,provider,name,id,version,capture,fields\n");
}

void tl_write_event_csv(tl_event_writer *writer, const tl_event_record *event) {
    tl_output *out = writer->out;
    tl_write_milliseconds(out, event->time);
    tl_print(out, ",%" PRIu64 ",", event->thread_id);
    tl_write_csv_text(out, event->provider);
    tl_write_char(out, ',');
    tl_write_csv_text(out, event->name);
    tl_print(out, ",%" PRIu32 ",%" PRIu32 ",", event->id, event->version);
    tl_write_csv_text(out, event->capture);
    tl_write_char(out, ',');
    tl_write_csv_text(out, render_fields(writer, event, true));
    tl_write_char(out, '\n');
}
