#include "cli/console.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/time.h"
#include "base/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_PROGRESS_MS = 200,
    PROGRESS_EVERY_MS = 100,
    WIDEST_TERMINAL = 2000,
    NARROWEST_TERMINAL = 20
};

static bool is_capable_terminal(int descriptor) {
    const char *name = getenv("TERM");
    return !(name && strcmp(name, "dumb") == 0) && tl_os_enable_escapes(descriptor);
}

tl_terminal tl_terminal_of(int descriptor) {
    const char *no_colour = getenv("NO_COLOR"), *columns = getenv("COLUMNS");
    tl_terminal terminal = {.colour = is_capable_terminal(descriptor) && !(no_colour && *no_colour)};
    if (columns) terminal.width = strtoul(columns, NULL, 10);
    if (!terminal.width) terminal.width = tl_os_terminal_width(descriptor);
    if (terminal.width > WIDEST_TERMINAL) terminal.width = 0;
    if (terminal.width) terminal.width = TL_MAX(terminal.width, NARROWEST_TERMINAL);
    return terminal;
}

static void draw_progress(void *context, const char *task, uint64_t done, uint64_t total) {
    tl_progress_line *line = context;
    int64_t now = tl_os_monotonic_ns();
    if (now < line->next_ns) return;
    line->next_ns = now + (int64_t)PROGRESS_EVERY_MS * TL_NS_PER_MS;
    line->showing = true;
    // The cursor goes back to the start, so that a result that comes next does not begin mid-line.
    char text[2 * TL_MESSAGE_SIZE];
    if (total)
        snprintf(text, sizeof text, "\033[K%s %.0f%%\r", task,
                 100 * (double)TL_MIN(done, total) / (double)total);
    else
        snprintf(text, sizeof text, "\033[K%s %s\r", task, done ? tl_show_bytes((int64_t)done).text : "");
    tl_os_write_all(TL_STANDARD_ERROR, text, strlen(text));
}

void tl_show_progress(tl_diag *diag, tl_progress_line *line) {
    if (!is_capable_terminal(TL_STANDARD_ERROR)) return;
    line->next_ns = tl_os_monotonic_ns() + (int64_t)FIRST_PROGRESS_MS * TL_NS_PER_MS;
    diag->on_progress = draw_progress;
    diag->progress_context = line;
}

void tl_clear_progress(tl_diag *diag) {
    tl_progress_line *line = diag->progress_context;
    if (!line || !line->showing) return;
    tl_os_write_all(TL_STANDARD_ERROR, "\033[K", strlen("\033[K"));
    line->showing = false;
}

// Allocates nothing, because it also reports running out of memory.
static bool write_to_stderr(void *context, const uint8_t *bytes, size_t size) {
    (void)context;
    return tl_os_write_all(TL_STANDARD_ERROR, bytes, size);
}

void tl_say(const char *label, const char *style, const char *format, ...) {
    char text[2 * TL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    uint8_t buffer[2 * TL_MESSAGE_SIZE];
    tl_output out = {
        .sink = {.write = write_to_stderr}, .start = buffer, .at = buffer, .end = buffer + sizeof buffer};
    tl_terminal terminal = tl_terminal_of(TL_STANDARD_ERROR);
    if (!tl_os_is_terminal(TL_STANDARD_ERROR)) terminal.width = 0;
    if (label) {
        if (style) tl_write_style(&out, style, terminal);
        tl_write_string(&out, label);
        tl_write_string(&out, ": ");
        if (style) tl_write_style(&out, TL_RESET, terminal);
    }
    tl_write_wrapped(&out, text, label ? strlen(label) + 2 : 0, terminal);
    tl_output_flush(&out);
}
