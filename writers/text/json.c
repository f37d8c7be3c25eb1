#include "writers/text/json.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>

void tl_write_json_string(tl_output *out, const char *text) {
    tl_write_char(out, '"');
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text < 0x7f && *text != '"' && *text != '\\' && *text != '<') text++;
        tl_write(out, plain, (size_t)(text - plain));
        if (!*text) break;
        uint32_t character = tl_utf8_next(&text);
        bool opens_markup = character == '<' && (*text == '/' || *text == '!');
        char bytes[4];
        if (character == '"' || character == '\\') tl_write_char(out, '\\');
        if (character == '\n')
            tl_write_string(out, "\\n");
        else if (tl_is_control(character) || opens_markup)
            tl_print(out, "\\u%04" PRIx32, character);
        else
            tl_write(out, bytes, tl_utf8_put(bytes, character));
    }
    tl_write_char(out, '"');
}

void tl_write_milliseconds(tl_output *out, int64_t ns) {
    int64_t fraction = ns % TL_NS_PER_MS;
    if (ns < 0 && ns > -TL_NS_PER_MS) tl_write_char(out, '-');
    tl_write_integer(out, ns / TL_NS_PER_MS);
    if (fraction < 0) fraction = -fraction;
    if (fraction) tl_write_char(out, '.');
    for (int64_t place = TL_NS_PER_MS / 10; fraction; place /= 10) {
        tl_write_char(out, (char)('0' + fraction / place));
        fraction %= place;
    }
}

void tl_write_number(tl_output *out, double value) {
    tl_print(out, "%.12g", value);
}

static void break_line(tl_json *json) {
    tl_write_char(json->out, '\n');
    tl_write_repeated(json->out, "  ", json->depth);
}

static void begin_value(tl_json *json, const char *key) {
    if (json->needs_comma) tl_write_char(json->out, ',');
    if (json->depth && json->depth <= json->spread)
        break_line(json);
    else if (json->needs_comma && json->spread)
        tl_write_char(json->out, ' ');
    json->needs_comma = true;
    if (!key) return;
    tl_write_json_string(json->out, key);
    tl_write_string(json->out, json->spread ? ": " : ":");
}

static void begin_container(tl_json *json, const char *key, char bracket) {
    begin_value(json, key);
    tl_write_char(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void end_container(tl_json *json, char bracket) {
    json->depth--;
    if (json->needs_comma && json->depth < json->spread) break_line(json);
    tl_write_char(json->out, bracket);
    json->needs_comma = json->depth > 0;
    if (!json->depth) tl_write_char(json->out, '\n');
}

void tl_json_begin_object(tl_json *json, const char *key) {
    begin_container(json, key, '{');
}

void tl_json_end_object(tl_json *json) {
    end_container(json, '}');
}

void tl_json_begin_array(tl_json *json, const char *key) {
    begin_container(json, key, '[');
}

void tl_json_end_array(tl_json *json) {
    end_container(json, ']');
}

void tl_json_null(tl_json *json, const char *key) {
    tl_json_string(json, key, NULL);
}

void tl_json_bool(tl_json *json, const char *key, bool value) {
    begin_value(json, key);
    tl_write_string(json->out, value ? "true" : "false");
}

void tl_json_integer(tl_json *json, const char *key, int64_t value) {
    begin_value(json, key);
    tl_write_integer(json->out, value);
}

void tl_json_unsigned(tl_json *json, const char *key, uint64_t value) {
    begin_value(json, key);
    tl_print(json->out, "%" PRIu64, value);
}

void tl_json_number(tl_json *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        tl_write_number(json->out, value);
    else
        tl_write_string(json->out, "null");
}

void tl_json_milliseconds(tl_json *json, const char *key, int64_t ns) {
    begin_value(json, key);
    tl_write_milliseconds(json->out, ns);
}

void tl_json_string(tl_json *json, const char *key, const char *text) {
    begin_value(json, key);
    if (text)
        tl_write_json_string(json->out, text);
    else
        tl_write_string(json->out, "null");
}

void tl_json_warnings(tl_json *json, const tl_diag *diag) {
    tl_json_begin_array(json, "warnings");
    for (size_t i = 0; i < diag->warning_count; i++) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "code", diag->warnings[i].code);
        tl_json_string(json, "message", diag->warnings[i].message);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}
