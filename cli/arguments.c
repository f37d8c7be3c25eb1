#include "cli/arguments.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "base/os/strings.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/wildcards.h"

#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"

typedef struct {
    const char *spellings; // As "a|b|c".
    double scale;
} unit;

static const tl_option *find_option(const tl_command *command, const char *name, char letter,
                                    tl_nearest *nearest) {
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS && command->options[i]; i++) {
        for (const tl_option *option = command->options[i]; option->name; option++) {
            if (letter ? option->letter == letter : strcmp(option->name, name) == 0) return option;
            tl_nearest_offer(nearest, option->name);
        }
    }
    return NULL;
}

static bool unknown_option(tl_cli *cli, const char *word, const char *nearest) {
    if (nearest)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "%s has no option %s. Did you mean --%s?",
                       cli->command->name, word, nearest);
    return tl_fail(cli->diag, TL_ERROR_USAGE, "%s has no option %s. See `tracelift %s --help`.",
                   cli->command->name, word, cli->command->name);
}

// Takes "--name", "--name=value", "--name value", "-x value" and "-xvalue". Returns the words used, or 0.
static int parse_option(tl_cli *cli, const char *word, const char *next) {
    bool is_long = word[1] == '-';
    const char *start = word + 1 + is_long, *equals = strchr(start, '=');
    const char *name = tl_copy(cli->arena, start, strcspn(start, "="));
    if (!name) return 0;
    tl_nearest nearest = {.typed = name};
    const tl_option *option = find_option(cli->command, name, 0, &nearest);
    const char *value = equals ? equals + 1 : NULL;
    if (!is_long && !option) {
        option = find_option(cli->command, name, *start, &nearest);
        value = start[1] ? start + 1 + (start[1] == '=') : NULL;
    }
    if (!option) return unknown_option(cli, word, strlen(name) > 1 ? nearest.best : NULL);
    if (value && !option->value)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "--%s takes no value.", option->name);
    bool uses_next = option->value && !value;
    if (uses_next && !next)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "--%s needs a value: %s.", option->name, option->value);
    tl_given_option given = {option, uses_next ? next : value, cli->operands.count};
    return TL_PUSH(cli->arena, &cli->options, given) ? 1 + uses_next : 0;
}

// Word processors and web pages turn "--" into an en or em dash.
static bool has_typeset_dash(const char *word) {
    return (tl_starts_with(word, "–") || tl_starts_with(word, "—")) &&
           tl_os_path_info(word).kind == TL_FILE_MISSING;
}

// The operands of the commands that record are processes, and other programs' command lines.
static bool add_operand(tl_cli *cli, const char *word) {
    bool expands = !tl_os_has_posix_shell && cli->command->topic != TL_TOPIC_RECORD;
    return expands ? tl_expand_wildcards(cli->arena, word, &cli->operands)
                   : TL_PUSH(cli->arena, &cli->operands, word);
}

bool tl_parse_arguments(tl_cli *cli, int argc, char **argv) {
    bool after_dashes = false;
    for (int i = 0, used = 1; i < argc; i += used) {
        used = 1;
        if (!after_dashes && strcmp(argv[i], "--") == 0)
            after_dashes = true;
        else if (!after_dashes && argv[i][0] == '-' && argv[i][1])
            used = parse_option(cli, argv[i], i + 1 < argc ? argv[i + 1] : NULL);
        else if (!after_dashes && has_typeset_dash(argv[i]))
            used = tl_fail(cli->diag, TL_ERROR_USAGE, "%s starts with a long dash. Type it again with --.",
                           argv[i]);
        else
            used = add_operand(cli, argv[i]);
        if (!used) return false;
        if (!after_dashes) cli->operands_before_dashes = cli->operands.count;
    }
    return true;
}

const tl_given_option *tl_given(const tl_cli *cli, const char *name) {
    for (size_t i = cli->options.count; i-- > 0;)
        if (strcmp(cli->options.items[i].option->name, name) == 0) return &cli->options.items[i];
    return NULL;
}

bool tl_flag(const tl_cli *cli, const char *name) {
    return tl_given(cli, name);
}

const char *tl_arg(const tl_cli *cli, const char *name) {
    const tl_given_option *given = tl_given(cli, name);
    return given ? given->value : NULL;
}

tl_string_array tl_arg_list(tl_cli *cli, const char *name) {
    tl_string_array values = {0};
    TL_EACH(const tl_given_option, given, &cli->options) {
        if (strcmp(given->option->name, name) == 0 && !TL_PUSH(cli->arena, &values, given->value)) break;
    }
    return values;
}

bool tl_bad_value(tl_cli *cli, const char *name, const char *expected) {
    return tl_fail(cli->diag, TL_ERROR_USAGE, "--%s needs %s, not \"%s\".", name, expected,
                   tl_arg(cli, name));
}

bool tl_require_inputs(tl_cli *cli) {
    return cli->operands.count ||
           tl_fail(cli->diag, TL_ERROR_USAGE, "%s needs a capture to read: tracelift %s %s",
                   cli->command->name, cli->command->name, cli->command->usage);
}

int tl_arg_choice(tl_cli *cli, const char *name, int fallback) {
    const tl_given_option *given = tl_given(cli, name);
    char *choices = given ? tl_copy_string(cli->arena, given->option->value) : NULL;
    if (!choices) return fallback;
    const char *typed = tl_compare_any_case(given->value, "md") == 0 ? "markdown" : given->value,
               *start = NULL;
    tl_nearest nearest = {.typed = typed};
    int position = 0;
    for (const char *choice; (choice = tl_cut_field(&choices, "|")); position++) {
        if (tl_compare_any_case(choice, typed) == 0) return position;
        if (tl_compare_start_any_case(choice, typed, strlen(choice)) == 0) start = choice;
        tl_nearest_offer(&nearest, choice);
    }
    if (start) nearest.best = start;
    if (nearest.best)
        tl_fail(cli->diag, TL_ERROR_USAGE, "--%s needs one of %s, not \"%s\". Did you mean %s?", name,
                given->option->value, given->value, nearest.best);
    tl_fail(cli->diag, TL_ERROR_USAGE, "--%s needs one of %s, not \"%s\".", name, given->option->value,
            given->value);
    return fallback;
}

uint64_t tl_arg_count(tl_cli *cli, const char *name, uint64_t fallback, uint64_t most) {
    const char *text = tl_arg(cli, name);
    if (!text) return fallback;
    size_t digits = strspn(text, DIGITS);
    uint64_t count = strtoull(text, NULL, 10);
    if (!digits || text[digits])
        tl_bad_value(cli, name, "a whole number");
    else if (count > most)
        tl_fail(cli->diag, TL_ERROR_USAGE, "--%s can be at most %s.", name,
                tl_show_count((int64_t)TL_MIN(most, INT64_MAX)).text);
    return tl_ok(cli->diag) ? count : fallback;
}

static bool is_one_of(const char *spellings, const char *word, size_t length) {
    for (;; spellings++) {
        if (strcspn(spellings, "|") == length && tl_compare_start_any_case(spellings, word, length) == 0)
            return true;
        if (!(spellings = strchr(spellings, '|'))) return false;
    }
}

// Reads one decimal number and the unit after it. NAN if either is wrong.
static double read_quantity(const char **text, const unit *units) {
    const char *at = *text + strspn(*text, " ");
    size_t length = strspn(at, DIGITS ".");
    char *end = NULL;
    double number = strtod(at, &end);
    if (!length || end != at + length) return NAN;
    at = end + strspn(end, " ");
    length = strcspn(at, DIGITS ". ");
    *text = at + length + strspn(at + length, " ");
    for (; units->spellings; units++)
        if (is_one_of(units->spellings, at, length)) return length || !**text ? number * units->scale : NAN;
    return NAN;
}

static double read_clock_time(const char *text) {
    double seconds = 0;
    for (int field = 0; field < 3; field++) {
        size_t length = strspn(text, DIGITS ".");
        char *end = NULL;
        double number = strtod(text, &end);
        if (!length || end != text + length || (*end && *end != ':') || (field && number >= 60)) break;
        seconds = seconds * 60 + number;
        if (!*end) return seconds * TL_NS_PER_SECOND;
        text = end + 1;
    }
    return NAN;
}

static int64_t whole_amount(tl_cli *cli, const char *name, double amount, const char *expected) {
    if (amount >= 0 && amount < 1e18) return llround(amount);
    tl_bad_value(cli, name, expected);
    return 0;
}

int64_t tl_arg_duration(tl_cli *cli, const char *name, int64_t fallback) {
    static const unit units[] = {{"ns", 1},
                                 {"us|µs|μs", 1e3},
                                 {"ms|msec", 1e6},
                                 {"|s|sec|secs|second|seconds", 1e9},
                                 {"m|min|mins|minute|minutes", 6e10},
                                 {"h|hr|hrs|hour|hours", 3.6e12},
                                 {"d|day|days", 8.64e13},
                                 {"w|week|weeks", 6.048e14},
                                 {NULL, 0}};
    const char *text = tl_arg(cli, name);
    if (!text) return fallback;
    double ns = 0;
    if (strchr(text, ':'))
        ns = read_clock_time(text);
    else if (text[strspn(text, DIGITS ". ")] && strchr(DIGITS, text[strlen(text) - 1]))
        ns = NAN; // The 30 of "1h30" does not mean seconds.
    else
        do ns += read_quantity(&text, units);
        while (*text && !isnan(ns));
    return whole_amount(cli, name, ns, "a time such as 1.5s, 200ms or 2m30s");
}

int64_t tl_arg_size(tl_cli *cli, const char *name, int64_t fallback) {
    static const unit units[] = {{"|b|byte|bytes", 1},    {"k|kb|ki|kib", 0x1p10}, {"m|mb|mi|mib", 0x1p20},
                                 {"g|gb|gi|gib", 0x1p30}, {"t|tb|ti|tib", 0x1p40}, {NULL, 0}};
    const char *text = tl_arg(cli, name);
    if (!text) return fallback;
    double bytes = read_quantity(&text, units);
    return whole_amount(cli, name, *text ? NAN : bytes, "a size such as 512, 4KB or 1.5GB");
}

double tl_arg_percent(tl_cli *cli, const char *name, double fallback) {
    static const unit units[] = {{"|%", 0.01}, {NULL, 0}};
    const char *text = tl_arg(cli, name);
    if (!text) return fallback;
    const char *rest = text;
    double share = read_quantity(&rest, units);
    if (!*rest && share > 0 && share < 0.01 && !strchr(text, '%'))
        TL_WARN(cli->diag, read_as_percent, name, text, share * 100, share * 10000);
    if (!*rest && isfinite(share)) return share;
    tl_bad_value(cli, name, "a percentage such as 5%");
    return fallback;
}
