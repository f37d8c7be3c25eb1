#include "cli/recording/flight_options.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/values.h"
#include "recorder/os/signals.h"

#include <ctype.h>

#define SECONDS(count) ((int64_t)(count)*TL_NS_PER_SECOND)

enum {
    USUAL_KEEP_SECONDS = 60,
    USUAL_AFTER_SECONDS = 5,
    USUAL_COOLDOWN_SECONDS = 60,
    USUAL_CPU_WINDOW_SECONDS = 3,
    USUAL_MOST_SAVES = 10,
    MOST_SAVES = 100000,
    SMALLEST_KEPT_SIZE = 1 << 20
};

const tl_option tl_flight_option_list[] = {
    {"keep", 0, "TIME|SIZE", "Run for any length of time and keep only the latest span, such as 5m or 200MB"},
    {"trigger", 0, "RULE",
     "Save the span when a rule is met: cpu=90%, memory=2GB or 80%, gc-pause=200ms, exception=TYPE, "
     "request=2s or "
     "signal; may be repeated"},
    {"trigger-after", 0, "TIME", "How long a saved span goes on after its trigger (default 5s)"},
    {"trigger-heap", 0, NULL, "Add a heap snapshot to each saved span, where that is safe"},
    {"cooldown", 0, "TIME", "How long a rule rests after it has saved a span (default 1m)"},
    {"max-saves", 0, "N", "Save no more spans while there are this many (default 10)"},
    {"follow", 0, NULL, "With -n: wait for the program, and record each of its runs in a folder of its own"},
    {0},
};

// "5m" is minutes, and "5M" and "5mb" are megabytes.
static bool is_size(const char *text) {
    const char *unit = text + strspn(text, "0123456789. ");
    if (*unit == 'm' || *unit == 'M')
        return strcmp(unit, "M") == 0 || tolower((unsigned char)unit[1]) == 'b' ||
               (tolower((unsigned char)unit[1]) == 'i' && tolower((unsigned char)unit[2]) != 'n');
    return *unit && strchr("bBkKgGtT", *unit);
}

static bool read_bound(tl_cli *cli, const char *text, tl_flight_options *options) {
    bool is_enough = is_size(text)
                         ? (options->keep_size = tl_size_in(cli, "keep", text)) >= SMALLEST_KEPT_SIZE
                         : (options->keep_time = tl_duration_in(cli, "keep", text)) >= SECONDS(1);
    if (is_enough) return true;
    cli->diag->error = TL_OK; // It would speak of times or of sizes alone.
    return tl_fail(cli->diag, TL_ERROR_USAGE,
                   "--keep needs a time of 1s or more, such as 5m, or a size of 1MB or more, not \"%s\".",
                   text);
}

static bool refuse_rule(tl_cli *cli, const tl_trigger_rule *rule, const char *example) {
    cli->diag->error = TL_OK; // An error about a part of the rule would not show its form.
    return tl_fail(cli->diag, TL_ERROR_USAGE, "--trigger needs a rule such as %s, not \"%s\".", example,
                   rule->text);
}

// "90%", "90% for 10s" or "90%,10s"
static bool read_cpu_rule(tl_cli *cli, char *value, tl_trigger_rule *rule) {
    char *word = strstr(value, "for"), *end = word ? word : strpbrk(value, ",/:");
    rule->window = end ? tl_duration_in(cli, "trigger", end + (word ? strlen("for") + (word[3] == '=') : 1))
                       : SECONDS(USUAL_CPU_WINDOW_SECONDS);
    if (end) *end = '\0';
    value[strcspn(value, ",")] = '\0';
    rule->share = tl_percent_in(cli, "trigger", value);
    return (tl_ok(cli->diag) && rule->share > 0 && rule->window >= SECONDS(1) / 2) ||
           refuse_rule(cli, rule, "cpu=90% or cpu=150%,10s, where 100% is one core");
}

static bool read_memory_rule(tl_cli *cli, const char *value, tl_trigger_rule *rule) {
    if (strchr(value, '%'))
        rule->share = tl_percent_in(cli, "trigger", value);
    else
        rule->limit = tl_size_in(cli, "trigger", value);
    return rule->limit >= SMALLEST_KEPT_SIZE || (rule->share > 0 && rule->share < 1) ||
           refuse_rule(cli, rule, "memory=2GB, or memory=80% of the limit");
}

static bool read_rule_value(tl_cli *cli, char *value, tl_trigger_rule *rule) {
    switch (rule->kind) {
    case TL_TRIGGER_CPU: return read_cpu_rule(cli, value, rule);
    case TL_TRIGGER_MEMORY: return read_memory_rule(cli, value, rule);
    case TL_TRIGGER_EXCEPTION:
        rule->type = *value ? value : NULL;
        return !strpbrk(value, " ,*|") || refuse_rule(cli, rule, "exception=TimeoutException, with one type");
    case TL_TRIGGER_SIGNAL:
        if (!tl_user_signal_named("USR1")) return TL_FAIL(cli->diag, no_user_signals);
        if (tl_compare_start_any_case(value, "SIG", strlen("SIG")) == 0) value += strlen("SIG");
        return (rule->signal_number = tl_user_signal_named(*value ? value : "USR1")) ||
               refuse_rule(cli, rule, "signal=USR1, USR2, HUP or QUIT");
    default: // A bare 200 would be seconds, and never fire.
        return (value[strspn(value, "0123456789. ")] &&
                (rule->limit = tl_duration_in(cli, "trigger", value)) > 0) ||
               refuse_rule(cli, rule, rule->kind == TL_TRIGGER_REQUEST ? "request=2s" : "gc-pause=200ms");
    }
}

static bool read_rule(tl_cli *cli, const char *text, tl_trigger_rule *rule) {
    static const struct {
        const char *name;
        tl_trigger_kind kind;
    } names[] = {
#define NAMED(kind, name) {name, TL_TRIGGER_##kind},
        TL_TRIGGER_KINDS(NAMED){"rss", TL_TRIGGER_MEMORY},
        {"gc", TL_TRIGGER_GC_PAUSE},
        {"throw", TL_TRIGGER_EXCEPTION},
    };
    size_t length = strcspn(text, "=>: ");
    char *name = tl_copy(cli->arena, text, length);
    char *value = tl_copy_string(cli->arena, text + length + strspn(text + length, "=>: "));
    if (!name || !value) return false;
    for (size_t i = 0; i < TL_COUNT_OF(names); i++) {
        *rule = (tl_trigger_rule){.kind = names[i].kind, .text = text};
        if (tl_compare_any_case(name, names[i].name) == 0) return read_rule_value(cli, value, rule);
    }
    return refuse_rule(cli, rule,
                       "cpu=90%, memory=2GB, gc-pause=200ms, exception=TYPE, request=2s or signal");
}

static bool read_rules(tl_cli *cli, tl_trigger_rules *rules) {
    tl_string_array texts = tl_arg_list(cli, "trigger");
    if (texts.count > TL_MOST_RULES)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "--trigger can be given at most %d times.", TL_MOST_RULES);
    TL_EACH(const char *const, text, &texts) {
        tl_trigger_rule rule;
        if (!tl_ok(cli->diag) || !read_rule(cli, *text, &rule) || !TL_PUSH(cli->arena, rules, rule))
            return false;
    }
    return tl_ok(cli->diag);
}

bool tl_read_flight_options(tl_cli *cli, tl_flight_options *options) {
    static const char *const about_triggers[] = {"trigger-after", "trigger-heap", "cooldown", "max-saves"};
    *options = (tl_flight_options){
        .after = tl_arg_duration(cli, "trigger-after", SECONDS(USUAL_AFTER_SECONDS)),
        .cooldown = tl_arg_duration(cli, "cooldown", SECONDS(USUAL_COOLDOWN_SECONDS)),
        .most_saves = (size_t)tl_arg_count(cli, "max-saves", USUAL_MOST_SAVES, MOST_SAVES),
        .saves_heap = tl_flag(cli, "trigger-heap")};
    tl_string_array bounds = tl_arg_list(cli, "keep");
    TL_EACH(const char *const, bound, &bounds) {
        if (!tl_ok(cli->diag) || !read_bound(cli, *bound, options)) return false;
    }
    if (!read_rules(cli, &options->rules)) return false;
    if (!options->most_saves) return tl_bad_value(cli, "max-saves", "a number above 0");
    if (options->rules.count && !bounds.count) options->keep_time = SECONDS(USUAL_KEEP_SECONDS);
    for (size_t i = 0; i < TL_COUNT_OF(about_triggers) && !options->rules.count; i++)
        if (tl_flag(cli, about_triggers[i]))
            return tl_fail(cli->diag, TL_ERROR_USAGE, "--%s needs a --trigger.", about_triggers[i]);
    return true;
}
