#include "writers/results/ending.h"

#include "base/text.h"
#include "base/units.h"

enum {
    LONGEST_MESSAGE = 200
};

// The numbers are Linux's, whichever system reads the recording.
static const char *name_of_signal(int number) {
    static const char *const names[] = {
        [1] = " (SIGHUP)",   [2] = " (SIGINT)",   [3] = " (SIGQUIT)", [4] = " (SIGILL)",
        [6] = " (SIGABRT)",  [7] = " (SIGBUS)",   [8] = " (SIGFPE)",  [9] = " (SIGKILL)",
        [11] = " (SIGSEGV)", [13] = " (SIGPIPE)", [15] = " (SIGTERM)"};
    return number > 0 && (size_t)number < TL_COUNT_OF(names) && names[number] ? names[number] : "";
}

static const char *show_exception(tl_arena *arena, const tl_fatal_exception *exception) {
    if (!exception->type) return "died of an unhandled exception, whose type it did not live to send";
    const char *end = exception->message;
    for (int i = 0; *end && *end != '\n' && *end != '\r' && i < LONGEST_MESSAGE; i++) tl_utf8_next(&end);
    if (end == exception->message) return tl_format(arena, "died of an unhandled %s", exception->type);
    return tl_format(arena, "died of an unhandled %s (\"%.*s%s\")", exception->type,
                     (int)(end - exception->message), exception->message, *end ? "…" : "");
}

static const char *show_kind(tl_arena *arena, const tl_ending *ending) {
    const tl_process_end *end = &ending->process;
    switch (end->kind) {
    case TL_ENDING_EXIT:
        return end->exit_code < 0 ? "exited" : tl_format(arena, "exited with status %d", end->exit_code);
    case TL_ENDING_SIGNAL:
        return tl_format(arena, "%s signal %d%s", end->is_crash ? "died of" : "was ended by", end->signal,
                         name_of_signal(end->signal));
    case TL_ENDING_EXCEPTION: return show_exception(arena, &ending->exception);
    case TL_ENDING_OUT_OF_MEMORY:
        return tl_format(arena, "was killed by the kernel for lack of memory%s%s",
                         end->memory_limit ? ", under a limit of " : "",
                         end->memory_limit ? tl_show_bytes(end->memory_limit).text : "");
    case TL_ENDING_UNKNOWN: return "ended abruptly, and only its parent knows how";
    default: return "";
    }
}

const char *tl_show_ending(tl_arena *arena, const tl_ending *ending) {
    const char *text = show_kind(arena, ending);
    return text ? text : "";
}

static void json_if_known(tl_json *json, const char *key, int64_t value) {
    if (value < 0)
        tl_json_null(json, key);
    else
        tl_json_integer(json, key, value);
}

static tl_table stack_table(tl_arena *arena, const tl_fatal_exception *exception) {
    static const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {"display", "Stack of the unhandled exception", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
        {NULL, "Line", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_event_frame, frame, &exception->frames) {
        bool has_line = frame->file && frame->line;
        tl_add_text(&table, frame->function);
        tl_add_text(&table, frame->display);
        tl_add_location(&table, frame->file, frame->line);
        tl_add_text(&table,
                    has_line ? tl_format(arena, "%s:%u", tl_base_name(frame->file), frame->line) : NULL);
    }
    return table;
}

static void json_exception(tl_arena *arena, tl_json *json, const tl_fatal_exception *exception) {
    tl_table stack = stack_table(arena, exception);
    tl_json_begin_object(json, "exception");
    tl_json_string(json, "type", exception->type);
    tl_json_string(json, "message", exception->message);
    tl_json_unsigned(json, "thread", exception->thread_id);
    tl_json_table(json, "stack", &stack);
    tl_json_end_object(json);
}

void tl_json_ending(tl_arena *arena, tl_json *json, const tl_ending *ending) {
    const tl_process_end *end = &ending->process;
    if (!end->kind) {
        tl_json_null(json, "ending");
        return;
    }
    tl_json_begin_object(json, "ending");
    tl_json_string(json, "kind", tl_ending_name(end->kind));
    json_if_known(json, "exit_code", end->exit_code);
    json_if_known(json, "signal", end->signal);
    json_if_known(json, "memory_limit", end->memory_limit ? end->memory_limit : -1);
    if (end->kind == TL_ENDING_EXCEPTION)
        json_exception(arena, json, &ending->exception);
    else
        tl_json_null(json, "exception");
    tl_json_end_object(json);
}

void tl_write_fatal_stack(const tl_printer *printer, const tl_ending *ending) {
    tl_table stack = stack_table(printer->arena, &ending->exception);
    tl_write_table(printer, &stack);
}
