#include "analyzer/pattern.h"
#include "base/intern.h"
#include "cli/output/results.h"
#include "readers/events/records.h"
#include "readers/input/inputs.h"
#include "writers/text/event_lines.h"

#include <stdlib.h>

#define FORMAT_JSON_LINES TL_FORMAT_OWN

typedef struct {
    const char *provider, *name;
    int64_t count;
} event_count;

typedef struct {
    tl_cli *cli;
    tl_result_format format;
    tl_pattern *filter, *ignore, *grep;
    tl_u64_array threads;
    int64_t from, to;
    size_t limit, matched, captures;
    bool has_several_captures, needs_header, counts_only, has_enough;
    tl_event_writer *writer;
    tl_text full_name;
    tl_intern_table counted_names;
    TL_ARRAY(event_count) counts;
    size_t last_counted;
} listing;

static const char *full_name(listing *list, const char *provider, const char *name) {
    tl_arena *arena = list->cli->arena;
    list->full_name.count = 0;
    tl_text_add_string(arena, &list->full_name, provider);
    tl_text_add_string(arena, &list->full_name, "/");
    tl_text_add_string(arena, &list->full_name, name);
    return tl_text_string(&list->full_name);
}

// The bare name is tried too, so that "^GCStart$" means what it seems to.
static bool names_match(listing *list, tl_pattern *pattern, const char *provider, const char *name) {
    return tl_pattern_matches(pattern, name) || tl_pattern_matches(pattern, full_name(list, provider, name));
}

static bool wants_type(void *context, const char *provider, const char *name) {
    listing *list = context;
    return (!list->filter || names_match(list, list->filter, provider, name)) &&
           !(list->ignore && names_match(list, list->ignore, provider, name));
}

static bool wants_event(void *context, const tl_event *event) {
    const listing *list = context;
    if (event->time < list->from || event->time > list->to) return false;
    TL_EACH(const uint64_t, thread, &list->threads) {
        if (*thread == event->thread_id) return true;
    }
    return !list->threads.count;
}

static bool count_event(listing *list, const tl_event_record *event) {
    tl_arena *arena = list->cli->arena;
    event_count *last = list->counts.count ? &list->counts.items[list->last_counted] : NULL;
    if (last && last->provider == event->provider && last->name == event->name) {
        last->count++;
        return true;
    }
    uint32_t index =
        tl_intern_string(arena, &list->counted_names, full_name(list, event->provider, event->name));
    if (index == list->counts.count)
        (void)TL_PUSH(arena, &list->counts, (event_count){event->provider, event->name, 0});
    if (tl_ok(arena->diag)) list->counts.items[list->last_counted = index].count++;
    return tl_ok(arena->diag);
}

static void print_event(listing *list, const tl_event_record *event) {
    if (list->format == TL_FORMAT_TEXT) {
        if (list->needs_header && list->has_several_captures)
            tl_print_heading(list->cli, "%s", event->capture);
        if (list->needs_header) tl_write_event_text_header(list->writer);
        list->needs_header = false;
        tl_write_event_text(list->writer, event);
    } else if (list->format == TL_FORMAT_CSV) {
        if (list->matched == 1) tl_write_event_csv_header(list->writer);
        tl_write_event_csv(list->writer, event);
    } else {
        tl_write_event_json(list->writer, event);
    }
}

static bool receive(void *context, const tl_event_record *event) {
    listing *list = context;
    if (list->grep && !tl_pattern_matches(list->grep, tl_event_fields_text(list->writer, event)))
        return tl_ok(list->cli->diag);
    list->matched++;
    if (list->counts_only) return count_event(list, event);
    print_event(list, event);
    list->has_enough = list->matched == list->limit || list->cli->out->stopped;
    return !list->has_enough;
}

static bool list_capture(void *context, const tl_input *input) {
    listing *list = context;
    if (input->kind != TL_INPUT_NETTRACE) return true;
    list->captures++;
    list->has_several_captures |= input->member != NULL;
    list->needs_header = true;
    tl_record_consumer consumer = {list, wants_type, wants_event, receive, list->counts_only && !list->grep};
    tl_capture capture;
    return tl_read_event_records(list->cli->arena, input->stream, &consumer, &capture) && !list->has_enough &&
           tl_report_capture_damage(list->cli->diag, &capture, "later ones are missing.");
}

static int compare_counts(const void *left, const void *right) {
    const event_count *a = left, *b = right;
    if (a->count != b->count) return TL_COMPARE(b->count, a->count);
    int order = strcmp(a->provider, b->provider);
    return order ? order : strcmp(a->name, b->name);
}

static void print_counts(listing *list) {
    static const tl_column columns[] = {
        {"count", "Count", .kind = TL_CELL_COUNT},
        {"provider", "Provider", .kind = TL_CELL_NAME},
        {"name", "Event", .kind = TL_CELL_NAME},
    };
    tl_cli *cli = list->cli;
    tl_table table = TL_TABLE(cli->arena, columns);
    TL_SORT(&list->counts, compare_counts);
    for (size_t i = 0; i < TL_MIN(list->counts.count, list->limit); i++) {
        tl_add_integer(&table, list->counts.items[i].count);
        tl_add_text(&table, list->counts.items[i].provider);
        tl_add_text(&table, list->counts.items[i].name);
    }
    if (list->format != TL_FORMAT_JSON) {
        tl_print_table(cli, &table);
        return;
    }
    tl_json json = tl_begin_json(cli);
    tl_json_unsigned(&json, "events", list->matched);
    tl_json_table(&json, "counts", &table);
    tl_end_json(cli, &json);
}

static tl_pattern *pattern_option(tl_cli *cli, const char *flag) {
    const char *text = tl_arg(cli, flag + strlen("--"));
    return text ? tl_pattern_new(cli->arena, flag, text) : NULL;
}

static bool read_options(tl_cli *cli, listing *list) {
    *list = (listing){.cli = cli,
                      .format = tl_chosen_format(cli),
                      .filter = pattern_option(cli, "--filter"),
                      .ignore = pattern_option(cli, "--ignore"),
                      .grep = pattern_option(cli, "--grep"),
                      .from = tl_arg_duration(cli, "from", INT64_MIN),
                      .to = tl_arg_duration(cli, "to", INT64_MAX),
                      .limit = tl_row_limit(cli, SIZE_MAX),
                      .has_several_captures = cli->operands.count > 1,
                      .counts_only = tl_flag(cli, "count"),
                      .writer = tl_event_writer_new(cli->out, cli->terminal)};
    tl_string_array threads = tl_arg_list(cli, "thread");
    TL_EACH(const char *const, text, &threads) {
        if (!**text || (*text)[strspn(*text, "0123456789")])
            return tl_bad_value(cli, "thread", "a thread's id");
        (void)TL_PUSH(cli->arena, &list->threads, strtoull(*text, NULL, 10));
    }
    if (list->from > list->to) tl_fail(cli->diag, TL_ERROR_USAGE, "--from must not come after --to.");
    if (list->format == (list->counts_only ? FORMAT_JSON_LINES : TL_FORMAT_MARKDOWN))
        tl_fail(cli->diag, TL_ERROR_USAGE, "--format %s is only for use %s --count.", tl_arg(cli, "format"),
                list->counts_only ? "without" : "with");
    return tl_ok(cli->diag) && tl_require_inputs(cli);
}

static void finish(listing *list) {
    tl_cli *cli = list->cli;
    if (!list->captures) {
        tl_fail(cli->diag, TL_ERROR_NO_DATA,
                "%s holds no events, as a .gcdump or a pprof file has none. Try `tracelift heap` or `top`.",
                cli->operands.items[0]);
        return;
    }
    if (!list->matched)
        tl_warn(cli->diag, "NO_MATCH", "no event matches. `tracelift events --count` lists what there is.");
    if (list->counts_only)
        print_counts(list);
    else if (!list->matched && list->format == TL_FORMAT_CSV)
        tl_write_event_csv_header(list->writer);
}

static bool run(tl_cli *cli) {
    listing list;
    bool more = read_options(cli, &list);
    for (size_t i = 0; more && i < cli->operands.count; i++)
        more = tl_visit_inputs(cli->diag, cli->operands.items[i], list_capture, &list);
    if (tl_ok(cli->diag)) finish(&list);
    tl_pattern_free(list.filter);
    tl_pattern_free(list.ignore);
    tl_pattern_free(list.grep);
    return tl_ok(cli->diag);
}

static const tl_option options[] = {
    {"filter", 0, "PATTERN", "Keep the events whose Provider/Name matches"},
    {"ignore", 0, "PATTERN", "Drop the events whose Provider/Name matches"},
    {"grep", 0, "PATTERN", "Keep the events whose fields match, as the text format shows them"},
    {"thread", 0, "ID", "Keep this thread's events; may be repeated"},
    {"from", 0, "TIME", "Start this far into the capture"},
    {"to", 0, "TIME", "End this far into the capture"},
    {"count", 0, NULL, "Count the events by name instead of listing them"},
    {"format", 0, TL_TABLE_FORMATS "|jsonl", "How to print them; json and jsonl both give one event a line"},
    {0},
};

const tl_command tl_command_events = {
    .name = "events",
    .topic = TL_TOPIC_TIME,
    .rank = 9,
    .summary = "Every event in time order, with its fields decoded",
    .usage = "FILE...",
    .examples = "tracelift events app.nettrace --count\n"
                "tracelift events app.nettrace --filter ExceptionThrown --grep Timeout\n"
                "tracelift events app.nettrace --filter '^My-Source/' --json",
    .options = {options, tl_row_options, tl_common_options},
    .run = run,
};
