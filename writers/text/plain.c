#include "writers/text/plain.h"

#include "base/text.h"
#include "model/table.h"

#include <inttypes.h>
#include <math.h>

static size_t shown_width(uint32_t character) {
    if (!tl_is_control(character)) return tl_character_width(character);
    return character < 0x100 ? strlen("\\x1b") : strlen("\\u202e");
}

static void write_character(tl_output *out, uint32_t character) {
    char bytes[4];
    if (!tl_is_control(character))
        tl_write(out, bytes, tl_utf8_put(bytes, character));
    else if (character < 0x100)
        tl_print(out, "\\x%02" PRIx32, character);
    else
        tl_print(out, "\\u%04" PRIx32, character);
}

static size_t width_between(const char *text, const char *end) {
    size_t width = 0;
    while (text < end) width += shown_width(tl_utf8_next(&text));
    return width;
}

size_t tl_plain_width(const char *text) {
    return width_between(text, text + strlen(text));
}

// Writes `escape` before each of the `special` characters.
static void write_escaped(tl_output *out, const char *text, const char *special, char escape) {
    while (*text) {
        if (strchr(special, *text)) tl_write_char(out, escape);
        write_character(out, tl_utf8_next(&text));
    }
}

void tl_write_plain(tl_output *out, const char *text) {
    write_escaped(out, text, "", 0);
}

size_t tl_write_shortened(tl_output *out, const char *text, size_t width) {
    size_t rest = tl_plain_width(text), used = 0;
    if (rest > width && width > 0) {
        // The end of a name says the most.
        for (const char *next = text; *next; text = next) {
            uint32_t character = tl_utf8_next(&next);
            if (used + shown_width(character) > (width - 1) / 4) break;
            write_character(out, character);
            used += shown_width(character);
            rest -= shown_width(character);
        }
        tl_write_string(out, "…");
        used++;
    }
    while (used + rest > width) rest -= shown_width(tl_utf8_next(&text));
    tl_write_plain(out, text);
    return used + rest;
}

void tl_write_wrapped(tl_output *out, const char *text, size_t indent, tl_terminal terminal) {
    for (size_t column = indent; *text;) {
        const char *word = text + strspn(text, " "), *end = word + strcspn(word, " ");
        if (terminal.width && column > indent && column + width_between(text, end) > terminal.width) {
            tl_write_char(out, '\n');
            tl_write_repeated(out, " ", column = indent);
            text = word;
        }
        column += width_between(text, end);
        while (text < end) write_character(out, tl_utf8_next(&text));
    }
    tl_write_char(out, '\n');
}

void tl_write_style(tl_output *out, const char *style, tl_terminal terminal) {
    if (terminal.colour) tl_write_string(out, style);
}

void tl_write_heat_bar(tl_output *out, double share, tl_terminal terminal) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    static const char *const colours[] = {TL_DIM, TL_GREEN, TL_YELLOW, "\033[38;5;208m", TL_RED};
    size_t filled = share > 0 ? (size_t)lround(fmin(share, 1) * TL_HEAT_BAR_WIDTH * 8) : 0;
    tl_write_style(out, colours[tl_heat_level(share)], terminal);
    tl_write_repeated(out, "█", filled / 8);
    tl_write_string(out, eighths[filled % 8]);
    tl_write_style(out, TL_RESET, terminal);
    tl_write_repeated(out, " ", TL_HEAT_BAR_WIDTH - (filled + 7) / 8);
}

void tl_write_markdown_text(tl_output *out, const char *text) {
    write_escaped(out, text, "\\`*_[]<>|&~$#", '\\');
}

void tl_write_markdown_code(tl_output *out, const char *text) {
    if (!*text) return;
    size_t longest = 0;
    for (const char *at = strchr(text, '`'); at; at = strchr(at, '`')) {
        size_t ticks = strspn(at, "`");
        longest = TL_MAX(longest, ticks);
        at += ticks;
    }
    tl_write_repeated(out, "`", longest + 1);
    if (longest) tl_write_char(out, ' ');
    write_escaped(out, text, "|", '\\');
    if (longest) tl_write_char(out, ' ');
    tl_write_repeated(out, "`", longest + 1);
}

void tl_write_csv_text(tl_output *out, const char *text) {
    bool quoted = strpbrk(text, ",;\"");
    char first = text[strspn(text, " ")];
    if (quoted) tl_write_char(out, '"');
    if (first && strchr("=+-@", first)) tl_write_char(out, '\'');
    write_escaped(out, text, "\"", '"');
    if (quoted) tl_write_char(out, '"');
}
