#include "writers/messages/wording.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name, *format, *end; // `format` is empty or starts with its colon. Both run on to `end`.
    size_t name_size;
} placeholder;

typedef struct {
    char *text;
    size_t size;
    placeholder names[TL_MOST_ARGUMENTS]; // In the order of the arguments.
    size_t name_count;
} sentence;

static void append(sentence *self, const char *text, size_t size) {
    size_t room = TL_MESSAGE_SIZE - 1 - self->size;
    if (size > room) size = room;
    memcpy(self->text + self->size, text, size);
    self->size += size;
    self->text[self->size] = '\0';
}

static void append_string(sentence *self, const char *text) {
    append(self, text, strlen(text));
}

static placeholder read_placeholder(const char *brace) {
    placeholder read = {.name = brace + 1, .name_size = strcspn(brace + 1, ":}")};
    read.format = read.name + read.name_size;
    read.end = read.format + strcspn(read.format, "}");
    if (*read.end) read.end++;
    return read;
}

static bool has_format(placeholder place, const char *format) {
    size_t size = strlen(format);
    return *place.format == ':' && strncmp(place.format + 1, format, size) == 0 &&
           place.format[size + 1] == '}';
}

static size_t argument_index(sentence *self, placeholder place) {
    for (size_t i = 0; i < self->name_count; i++)
        if (self->names[i].name_size == place.name_size &&
            memcmp(self->names[i].name, place.name, place.name_size) == 0)
            return i;
    if (self->name_count == TL_MOST_ARGUMENTS) return TL_MOST_ARGUMENTS;
    self->names[self->name_count] = place;
    return self->name_count++;
}

static tl_shown show_integer(placeholder place, int64_t value) {
    if (has_format(place, "count")) return tl_show_count(value);
    if (has_format(place, "bytes")) return tl_show_bytes(value);
    if (has_format(place, "duration")) return tl_show_duration(value);
    tl_shown shown;
    if (has_format(place, "s"))
        snprintf(shown.text, sizeof shown.text, "%s", tl_plural((uint64_t)value));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRId64, value);
    return shown;
}

static tl_shown show_real(placeholder place, double value) {
    if (has_format(place, "percent")) return tl_show_percent(value);
    tl_shown shown;
    snprintf(shown.text, sizeof shown.text, "%g", value);
    return shown;
}

static void append_argument(sentence *self, placeholder place, tl_argument argument) {
    if (argument.type == TL_ARGUMENT_INTEGER) {
        append_string(self, show_integer(place, argument.integer).text);
    } else if (argument.type == TL_ARGUMENT_REAL) {
        append_string(self, show_real(place, argument.real).text);
    } else {
        bool is_option = *argument.text >= 'a' && *argument.text <= 'z';
        if (has_format(place, "flag") && is_option) append_string(self, "--");
        append_string(self, argument.text);
    }
}

void tl_describe_message(const tl_message *message, char text[TL_MESSAGE_SIZE]) {
    text[0] = '\0';
    sentence self = {.text = text};
    const char *rest = message->kind->wording;
    for (const char *brace; (brace = strchr(rest, '{'));) {
        append(&self, rest, (size_t)(brace - rest));
        placeholder place = read_placeholder(brace);
        size_t index = argument_index(&self, place);
        if (index < message->count) append_argument(&self, place, message->arguments[index]);
        rest = place.end;
    }
    append_string(&self, rest);
}
