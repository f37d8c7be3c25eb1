#include "library/events.h"
#include "analyzer/thread_ids.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "cli/values.h"
#include "model/time_range.h"
#include "writers/results/events.h"

#define FORMAT_JSON_LINES TL_FORMAT_OWN

typedef struct {
    tl_event_list list;
    size_t limit;
} listing;

static void begin_capture(void *context, const char *name) {
    listing *self = context;
    tl_write_capture_heading(&self->list, name);
}

static bool print_event(void *context, const tl_event_record *event) {
    listing *self = context;
    tl_write_event(&self->list, event);
    return self->list.printed < self->limit && !self->list.printer.out->stopped;
}

static const tl_trace_set *read_names(tl_cli *cli, const tl_printer *printer) {
    const char *problem = printer->format == TL_FORMAT_CSV ? "needs the format text or json" : NULL;
    TL_EACH(const char *const, path, &cli->operands) {
        if (strcmp(*path, "-") == 0) problem = "reads the input twice, so save it to a file first";
    }
    if (problem) tl_fail(cli->diag, TL_ERROR_USAGE, "--stacks %s.", problem);
    return !problem && tl_open_inputs(cli, TL_NEED_WALK_EVENTS, 0) ? tl_query_traces(cli->inputs, 0) : NULL;
}

static bool list_events(tl_cli *cli, const tl_printer *printer, const tl_event_filter *filter, size_t limit) {
    listing self = {.limit = limit};
    tl_event_visitor visitor = {&self, begin_capture, print_event, NULL};
    if (tl_flag(cli, "stacks") && !(visitor.names = read_names(cli, printer))) return false;
    if (!tl_begin_event_list(printer, &self.list) ||
        !tl_query_events(cli->arena, &cli->operands, filter, &visitor))
        return false;
    tl_end_event_list(&self.list);
    return tl_ok(cli->diag);
}

static bool count_events(tl_cli *cli, const tl_printer *printer, const tl_event_filter *filter,
                         size_t limit) {
    tl_event_counts counts;
    if (!tl_query_event_counts(cli->arena, &cli->operands, filter, &counts)) return false;
    tl_write_event_counts(printer, &counts, limit);
    return tl_ok(cli->diag);
}

static bool read_filter(tl_cli *cli, tl_event_filter *filter) {
    *filter = (tl_event_filter){.keep = tl_joined_patterns(cli, "filter"),
                                .ignore = tl_joined_patterns(cli, "ignore"),
                                .fields = tl_joined_patterns(cli, "grep"),
                                .threads = tl_arg_list(cli, "thread"),
                                .from = tl_arg_offset(cli, "from", INT64_MIN),
                                .to = tl_arg_offset(cli, "to", INT64_MAX)};
    TL_EACH(const char *const, ids, &filter->threads) {
        if (!**ids || !tl_is_id_list(*ids))
            return tl_bad_value(cli, "thread",
                                "threads' ids, as in 12,15, because events do not name threads");
    }
    return filter->from == INT64_MIN || tl_is_time_range(filter->from, filter->to)
               ? tl_ok(cli->diag)
               : TL_FAIL(cli->diag, empty_time_range);
}

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    size_t limit = tl_row_limit(cli, SIZE_MAX);
    bool counts = tl_flag(cli, "count");
    tl_event_filter filter;
    if (!read_filter(cli, &filter)) return false;
    if (printer.format == (counts ? FORMAT_JSON_LINES : TL_FORMAT_MARKDOWN))
        return tl_fail(cli->diag, TL_ERROR_USAGE, "--format %s is only for use %s --count.",
                       tl_arg(cli, "format"), counts ? "without" : "with");
    if (!tl_require_inputs(cli)) return false;
    return counts ? count_events(cli, &printer, &filter, limit) : list_events(cli, &printer, &filter, limit);
}

static const tl_option options[] = {
    {"filter", 0, "PATTERN", "Keep the events whose Provider/Name matches"},
    {"ignore", 0, "PATTERN", "Drop the events whose Provider/Name matches"},
    {"grep", 0, "PATTERN", "Keep the events whose fields match, as the text format shows them"},
    {"thread", 0, "ID", "Keep only these threads' events; may be repeated"},
    {"from", 0, "TIME", "Start this far into the capture; -60s counts from the recording's end"},
    {"to", 0, "TIME", "End this far into the capture"},
    {"stacks", 0, NULL, "Show each event's stack, with names and lines"},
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
    .options = {options, tl_row_options, tl_symbol_options, tl_common_options},
    .run = run,
};
