// Drives libtracelift from lines on standard input, through the public header alone. A line is a call's name
// and options as NAME=VALUE, separated by tabs. It answers each with a line of JSON.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracelift.h>

enum {
    MOST_PATHS = 8
};

typedef struct {
    const char *paths[MOST_PATHS], *symbols[2];
    size_t path_count;
    tracelift_options options;
    tracelift_query query;
    char later_members[8]; // As a newer header would have after the query's.
} arguments;

static bool is_cancelled(void *context) {
    long *checks_left = context;
    return *checks_left > 0 && --*checks_left == 0;
}

static void read_option(arguments *call, const char *name, const char *value, long *checks_left) {
    if (strcmp(name, "path") == 0 && call->path_count < MOST_PATHS) call->paths[call->path_count++] = value;
    if (strcmp(name, "symbols") == 0) call->symbols[0] = value;
    if (strcmp(name, "strict") == 0) call->options.strict = true;
    if (strcmp(name, "cancel_after") == 0) *checks_left = strtol(value, NULL, 10);
    if (strcmp(name, "metric") == 0) call->query.metric = value;
    if (strcmp(name, "focus") == 0) call->query.focus = value;
    if (strcmp(name, "ignore") == 0) call->query.ignore = value;
    if (strcmp(name, "hide") == 0) call->query.hide = value;
    if (strcmp(name, "threads") == 0) call->query.threads = value;
    if (strcmp(name, "from_ms") == 0) call->query.from_ms = strtod(value, NULL);
    if (strcmp(name, "to_ms") == 0) call->query.to_ms = strtod(value, NULL);
    if (strcmp(name, "rows") == 0) call->query.most_rows = strtoul(value, NULL, 10);
    if (strcmp(name, "size_change") == 0) call->query.size += (size_t)strtol(value, NULL, 10);
    if (strcmp(name, "later_member") == 0) call->later_members[0] = 1;
}

static tracelift_result *make_call(const char *name, const arguments *call, tracelift_inputs **inputs) {
    if (strcmp(name, "refresh") == 0) return tracelift_refresh(*inputs);
    if (strcmp(name, "top") == 0) return tracelift_top(*inputs, &call->query);
    if (strcmp(name, "lines") == 0) return tracelift_lines(*inputs, &call->query);
    if (strcmp(name, "leaks") == 0) return tracelift_leaks(*inputs);
    if (strcmp(name, "explain") == 0) return tracelift_explain(*inputs);
    tracelift_close(*inputs);
    return tracelift_open(call->paths, call->path_count, &call->options, inputs);
}

// Provided by AddressSanitizer, whose allocator keeps other statistics.
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak)); // NOLINT

static size_t allocated_bytes(void) {
    if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

static void answer(tracelift_result *result) {
    const char *code = tracelift_error_code(result);
    printf("{\"error\": \"%s\", \"result\": ", code ? code : "");
    for (const char *at = tracelift_json(result); *at; at++) putchar(*at == '\n' ? ' ' : *at);
    tracelift_free(result);
    printf(", \"allocated\": %zu}\n", allocated_bytes());
    fflush(stdout);
}

int main(void) {
    tracelift_inputs *inputs = NULL;
    long checks_left = 0;
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        arguments call = {
            .options = {sizeof call.options, .is_cancelled = is_cancelled, .context = &checks_left},
            .query.size = sizeof call.query};
        call.options.symbol_folders = call.symbols;
        checks_left = 0;
        char *rest = line;
        const char *name = strsep(&rest, "\t\n");
        while (rest && *rest) {
            const char *option = strsep(&rest, "=");
            read_option(&call, option, strsep(&rest, "\t\n"), &checks_left);
        }
        answer(make_call(name, &call, &inputs));
    }
    tracelift_close(inputs);
    return 0;
}
