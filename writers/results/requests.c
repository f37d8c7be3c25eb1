#include "writers/results/requests.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

enum {
    MOST_PARTS = 6,
    MOST_CALLS = 4,
    MOST_DIFFERENCES = 2,
    TIMELINE_WIDTH = 32,
    LEAST_SHOWN_QUEUEING = TL_NS_PER_MS / 2,
    FIRST_SERVER_ERROR = 500
};

static const double LEAST_SHOWN_SHARE = 0.01;

const char *tl_call_kind_name(tl_call_kind kind) {
    static const char *const names[] = {"sql", "http", "activity"};
    return names[kind];
}

// "Orders.cs:12"; NULL when it is not known.
static const char *line_of(tl_arena *arena, const tl_request_site *site) {
    return site->file && site->line ? tl_format(arena, "%s:%" PRIu32, tl_base_name(site->file), site->line)
                                    : NULL;
}

// "await at Orders.cs:12"
static const char *describe_part(tl_arena *arena, const tl_request_part *part) {
    const char *kind = tl_part_kind_name(part->kind), *line = line_of(arena, &part->site);
    if (line) return tl_format(arena, "%s at %s", kind, line);
    return part->site.display ? tl_format(arena, "%s in %s", kind, part->site.display) : kind;
}

static const char *function_of(const tl_request_part *part) {
    static const char *const without_site[TL_PART_KINDS] = {
        [TL_PART_CPU] = "[outside your code]",     [TL_PART_AWAIT] = "[an await that sends no event]",
        [TL_PART_BLOCKED] = "[no line of yours]",  [TL_PART_LOCK] = "[outside your code]",
        [TL_PART_GC] = "[paused for collections]", [TL_PART_READY] = "[waiting for a core]",
        [TL_PART_OTHER] = "[not explained]"};
    return part->site.display ? part->site.display : without_site[part->kind];
}

// "200" or "200×12 500×3"; NULL when none is known.
static const char *describe_statuses(tl_arena *arena, const tl_endpoint *endpoint) {
    if (endpoint->statuses.count == 1)
        return tl_format(arena, "%" PRIu32, endpoint->statuses.items[0].status);
    const char *text = NULL;
    TL_EACH(const tl_status_count, status, &endpoint->statuses) {
        text = tl_format(arena, "%s%s%" PRIu32 "×%" PRIu64, text ? text : "", text ? " " : "", status->status,
                         status->count);
    }
    return text;
}

static int64_t count_failures(const tl_endpoint *endpoint) {
    uint64_t failures = 0;
    TL_EACH(const tl_status_count, status, &endpoint->statuses) {
        if (status->status >= FIRST_SERVER_ERROR) failures += status->count;
    }
    return (int64_t)failures;
}

tl_table tl_endpoint_table(tl_arena *arena, const tl_requests_result *result, size_t row_limit) {
    static const tl_column columns[] = {
        {"name", "Endpoint", .kind = TL_CELL_NAME},
        {"count", "Count", .kind = TL_CELL_COUNT},
        {"unfinished", NULL, .kind = TL_CELL_COUNT},
        {"server_errors", NULL, .kind = TL_CELL_COUNT},
        {NULL, "Status", .kind = TL_CELL_TEXT, .optional = true},
        {"p50_ms", "p50", .kind = TL_CELL_DURATION},
        {"p99_ms", "p99", .kind = TL_CELL_DURATION},
        {"max_ms", NULL, .kind = TL_CELL_DURATION},
        {"total_ms", "Total", .kind = TL_CELL_DURATION, .optional = true},
        {NULL, "Largest part", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(result->endpoints.count, row_limit); i++) {
        const tl_endpoint *endpoint = &result->endpoints.items[i];
        tl_add_text(&table, endpoint->name);
        tl_add_integer(&table, (int64_t)endpoint->count);
        tl_add_integer(&table, (int64_t)endpoint->unfinished);
        tl_add_cell(&table,
                    (tl_cell){.missing = !endpoint->statuses.count, .integer = count_failures(endpoint)});
        tl_add_text(&table, describe_statuses(arena, endpoint));
        tl_add_cell(&table, (tl_cell){.missing = !endpoint->count, .integer = endpoint->median});
        tl_add_cell(&table, (tl_cell){.missing = !endpoint->count, .integer = endpoint->p99});
        tl_add_cell(&table, (tl_cell){.missing = !endpoint->count, .integer = endpoint->longest});
        tl_add_integer(&table, endpoint->total);
        tl_add_text(&table, endpoint->parts.count ? describe_part(arena, &endpoint->parts.items[0]) : NULL);
    }
    return table;
}

static int64_t mean_time(const tl_endpoint *endpoint) {
    return endpoint->total / (int64_t)(endpoint->count ? endpoint->count : endpoint->unfinished);
}

static void print_parts(const tl_printer *printer, const tl_endpoint *endpoint) {
    static const tl_column columns[] = {
        {NULL, "Time", .kind = TL_CELL_DURATION}, {NULL, "Share", .kind = TL_CELL_HEAT},
        {NULL, "Kind", .kind = TL_CELL_TEXT},     {NULL, "Function", .kind = TL_CELL_NAME},
        {NULL, "Line", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    for (size_t i = 0; i < TL_MIN(endpoint->parts.count, MOST_PARTS); i++) {
        const tl_request_part *part = &endpoint->parts.items[i];
        double share = (double)part->time / (double)TL_MAX(mean_time(endpoint), 1);
        if (i && share < LEAST_SHOWN_SHARE) break;
        tl_add_integer(&table, part->time);
        tl_add_number(&table, share);
        tl_add_text(&table, tl_part_kind_name(part->kind));
        tl_add_text(&table, function_of(part));
        tl_add_text(&table, line_of(printer->arena, &part->site));
    }
    tl_write_table(printer, &table);
}

static void print_calls(const tl_printer *printer, const tl_endpoint *endpoint) {
    static const tl_column columns[] = {
        {NULL, "Time", .kind = TL_CELL_DURATION}, {NULL, "Calls", .kind = TL_CELL_NUMBER},
        {NULL, "Kind", .kind = TL_CELL_TEXT},     {NULL, "Line", .kind = TL_CELL_NAME},
        {NULL, "Call", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    double queries = 0;
    TL_EACH(const tl_endpoint_call, call, &endpoint->calls) {
        if (call->kind == TL_CALL_SQL) queries += call->per_request;
        if (tl_row_count(&table) == MOST_CALLS) continue;
        tl_add_integer(&table, call->time);
        tl_add_number(&table, call->per_request);
        tl_add_text(&table, tl_call_kind_name(call->kind));
        tl_add_text(&table, line_of(printer->arena, &call->site));
        tl_add_text(&table, call->name);
    }
    if (endpoint->calls.count) tl_write_table(printer, &table);
    if (queries > 1) tl_write_note(printer, "%.4g queries a request.", queries);
}

// A twentieth of the time, and enough for a client to notice.
static bool was_queued_notably(const tl_endpoint *endpoint) {
    int64_t queued = endpoint->with_queue.mean_wait;
    return queued >= LEAST_SHOWN_QUEUEING && queued >= mean_time(endpoint) / 20;
}

static void print_queueing(const tl_printer *printer, const tl_endpoint *endpoint) {
    if (!was_queued_notably(endpoint)) return;
    uint64_t known = endpoint->with_queue.count;
    const char *which = known == endpoint->count ? ""
                                                 : tl_format(printer->arena, " That is known for %s of them.",
                                                             tl_show_count((int64_t)known).text);
    tl_write_note(
        printer,
        "Before it starts, a request waits %s in the thread pool's queue. With that, p50 is %s and p99 %s.%s",
        tl_show_duration(endpoint->with_queue.mean_wait).text,
        tl_show_duration(endpoint->with_queue.median).text, tl_show_duration(endpoint->with_queue.p99).text,
        which ? which : "");
}

static void print_endpoint(const tl_printer *printer, const tl_endpoint *endpoint) {
    tl_write_heading(printer, endpoint->count ? "%s: %s a request" : "%s: none finished, after %s on average",
                     endpoint->name, tl_show_duration(mean_time(endpoint)).text);
    print_parts(printer, endpoint);
    print_calls(printer, endpoint);
    print_queueing(printer, endpoint);
    for (size_t i = 0; i < TL_MIN(endpoint->differences.count, MOST_DIFFERENCES); i++) {
        const tl_request_part *part = &endpoint->differences.items[i];
        const char *described = describe_part(printer->arena, part);
        if (described)
            tl_write_note(printer, "The slowest 5%% differ in %s: %s, against %s at the median.", described,
                          tl_show_duration(part->time).text, tl_show_duration(part->usual).text);
    }
}

// Each character shows what the request was doing in the middle of its share of the time.
static const char *draw_timeline(tl_arena *arena, const tl_slow_request *request) {
    static const char marks[TL_PART_KINDS + 1] = "#.BLGr?";
    char *line = tl_alloc(arena, TIMELINE_WIDTH + 1, 1);
    const tl_request_part *step = request->timeline.items;
    for (int i = 0; line && request->timeline.count && i < TIMELINE_WIDTH; i++) {
        int64_t time = request->duration / (2 * (int64_t)TIMELINE_WIDTH) * (2 * i + 1);
        while (step != &TL_LAST(&request->timeline) && step[1].start <= time) step++;
        line[i] = marks[step->kind];
    }
    return line;
}

static void print_slowest(const tl_printer *printer, const tl_requests_result *result) {
    static const tl_column columns[] = {
        {NULL, "Time", .kind = TL_CELL_DURATION},
        {NULL, "Start", .kind = TL_CELL_DURATION, .optional = true},
        {NULL, "Request", .kind = TL_CELL_NAME},
        {NULL, "Timeline", .kind = TL_CELL_TEXT},
        {NULL, "Largest part", .kind = TL_CELL_NAME, .optional = true},
    };
    if (!result->slowest.count) return;
    tl_arena *arena = printer->arena;
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_slow_request, request, &result->slowest) {
        const char *name = request->endpoint;
        int kept = (int)(*request->path ? strcspn(name, " ") + 1 : strlen(name));
        tl_add_integer(&table, request->duration);
        tl_add_integer(&table, request->start);
        tl_add_text(&table, tl_format(arena, "%.*s%s%s", kept, name, request->path,
                                      request->is_finished ? "" : " (unfinished)"));
        tl_add_text(&table, draw_timeline(arena, request));
        tl_add_text(&table, request->parts.count ? describe_part(arena, &request->parts.items[0]) : NULL);
    }
    tl_write_heading(printer, "The slowest requests");
    tl_write_table(printer, &table);
    tl_write_note(printer, "Timeline: # cpu, . await, B blocked, L lock, G gc, r ready, ? other.");
}

static void print_overview(const tl_printer *printer, const tl_requests_result *result) {
    tl_write_heading(printer, "Requests: %s in %s", tl_show_count((int64_t)result->count).text,
                     tl_show_duration(result->duration).text);
    if (result->unfinished)
        tl_write_note(printer, "%s more had not finished when the recording ended.",
                      tl_show_count((int64_t)result->unfinished).text);
    if (result->is_pool_starved)
        tl_write_note(
            printer,
            "The thread pool was starved: for %s it had no free thread. A request that queues for one "
            "has not started yet, so clients waited longer than these times say.",
            tl_show_duration(result->pool_exhausted).text);
}

void tl_write_requests(const tl_printer *printer, const tl_requests_result *result, size_t row_limit) {
    if (printer->format == TL_FORMAT_JSON) {
        tl_json json = tl_begin_result(printer);
        tl_json_requests(printer->arena, &json, result, row_limit);
        tl_end_result(printer, &json);
        return;
    }
    tl_table endpoints = tl_endpoint_table(printer->arena, result, row_limit);
    print_overview(printer, result);
    tl_write_table(printer, &endpoints);
    if (printer->format == TL_FORMAT_CSV) return;
    if (tl_row_count(&endpoints) < result->endpoints.count)
        tl_write_note(printer, "These took the most time; -n 0 shows all %zu.", result->endpoints.count);
    for (size_t i = 0; i < tl_row_count(&endpoints); i++)
        print_endpoint(printer, &result->endpoints.items[i]);
    print_slowest(printer, result);
}
