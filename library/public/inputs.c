// The public header's calls that open inputs and ask about them.
#include "library/catalogue_state.h"
#include "library/findings.h"
#include "library/leaks.h"
#include "library/profile_queries.h"
#include "library/public/result.h"
#include "tracelift_version.h"
#include "writers/results/findings.h"
#include "writers/results/leaks.h"
#include "writers/results/lines.h"
#include "writers/results/top.h"

#include <stdlib.h>

struct tracelift_inputs {
    tl_diag diag;
    tl_catalogue *catalogue;
};

const char *tracelift_version(void) {
    return TL_VERSION;
}

// The caller's struct is shorter if it was built with an older header, and longer with a newer one.
static bool copy_sized(tl_diag *diag, void *ours, size_t our_size, const void *theirs) {
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    memset(ours, 0, our_size);
    if (!theirs) return true;
    if (their_size < sizeof their_size)
        return tl_fail(diag, TL_ERROR_USAGE, "a struct's `size` is not set. Set it to the struct's sizeof.");
    memcpy(ours, theirs, TL_MIN(our_size, their_size));
    for (size_t i = our_size; i < their_size; i++)
        if (((const uint8_t *)theirs)[i])
            return tl_fail(diag, TL_ERROR_USAGE,
                           "an option is set that libtracelift " TL_VERSION " does not have. Upgrade it.");
    return true;
}

// The catalogue only reads these arrays.
static tl_string_array array_of(const char *const *strings, size_t count) {
    return (tl_string_array){(const char **)strings, count, count};
}

static tl_string_array terminated_array_of(const char *const *strings) {
    size_t count = 0;
    while (strings && strings[count]) count++;
    return array_of(strings, count);
}

static unsigned details_of_every_metric(void) {
    unsigned details = 0;
    for (int metric = 0; metric < TL_TRACE_METRIC_COUNT; metric++)
        details |= tl_details_for((tl_metric)metric);
    return details;
}

static void open_catalogue(tracelift_inputs *inputs, tl_string_array paths, const tracelift_options *given) {
    tl_diag *diag = &inputs->diag;
    tracelift_options options;
    if (!paths.count) tl_fail(diag, TL_ERROR_USAGE, "no path was given.");
    if (!copy_sized(diag, &options, sizeof options, given) || !tl_ok(diag)) return;
    diag->strict = options.strict;
    diag->is_cancelled = options.is_cancelled;
    diag->progress_context = options.context;
    inputs->catalogue = tl_open_catalogue(
        diag, &(tl_open_options){.paths = paths,
                                 .symbol_folders = terminated_array_of(options.symbol_folders),
                                 .source_folders = terminated_array_of(options.source_folders),
                                 .process_id = options.process_id,
                                 .needs = TL_NEED_TRACES | TL_NEED_ALL_GRAPHS,
                                 .details = details_of_every_metric(),
                                 .is_long_lived = true});
}

tracelift_result *tracelift_open(const char *const *paths, size_t count, const tracelift_options *options,
                                 tracelift_inputs **inputs) {
    if (!(*inputs = calloc(1, sizeof **inputs))) return NULL;
    tl_public_call call;
    tl_begin_public_call(&call, &(*inputs)->diag);
    open_catalogue(*inputs, array_of(paths, count), options);
    tracelift_result *result = tl_end_public_call(&call);
    if (!tracelift_error_code(result)) return result;
    tracelift_close(*inputs);
    *inputs = NULL;
    return result;
}

tracelift_result *tracelift_refresh(tracelift_inputs *inputs) {
    tl_public_call call;
    bool changed = false;
    tl_begin_public_call(&call, &inputs->diag);
    if (call.printer.out && tl_refresh_catalogue(inputs->catalogue, &changed)) {
        tl_json json = tl_begin_result(&call.printer);
        tl_json_bool(&json, "changed", changed);
        tl_end_result(&call.printer, &json);
    }
    return tl_end_public_call(&call);
}

void tracelift_close(tracelift_inputs *inputs) {
    if (!inputs) return;
    tl_close_catalogue(inputs->catalogue);
    tl_diag_free(&inputs->diag);
    free(inputs);
}

static bool find_metric(tl_diag *diag, const char *name, tl_metric *metric) {
    for (int i = 0; i < TL_TRACE_METRIC_COUNT; i++) {
        *metric = (tl_metric)i;
        if (strcmp(tl_metric_describe(*metric)->name, name) == 0) return true;
    }
    return tl_fail(diag, TL_ERROR_USAGE, "there is no metric \"%s\". Choose among %s.", name,
                   TL_METRIC_CHOICES);
}

static bool read_time(tl_diag *diag, double milliseconds, int64_t *nanoseconds) {
    double value = milliseconds * TL_NS_PER_MS;
    if (!(value > -0x1p62 && value < 0x1p63))
        return tl_fail(diag, TL_ERROR_USAGE, "%g is no time in a recording.", milliseconds);
    if (value != 0) *nanoseconds = (int64_t)value;
    return true;
}

static bool read_query(tl_arena *arena, const tracelift_query *given, tl_profile_request *request,
                       size_t *most_rows) {
    tl_diag *diag = arena->diag;
    tracelift_query query;
    if (!tl_ok(diag) || !copy_sized(diag, &query, sizeof query, given)) return false;
    *most_rows = query.most_rows ? query.most_rows : SIZE_MAX;
    *request = (tl_profile_request){.metric_is_given = query.metric != NULL, .filter = TL_NO_FILTER};
    tl_filter *filter = &request->filter;
    filter->focus = query.focus;
    filter->ignore = query.ignore;
    filter->hide = query.hide;
    return (!query.metric || find_metric(diag, query.metric, &request->metric)) &&
           (!query.threads || TL_PUSH(arena, &filter->threads, query.threads)) &&
           read_time(diag, query.from_ms, &filter->from) && read_time(diag, query.to_ms, &filter->to) &&
           tl_filter_check(diag, filter);
}

tracelift_result *tracelift_top(tracelift_inputs *inputs, const tracelift_query *query) {
    tl_public_call call;
    tl_profile_request request;
    tl_top_result top;
    size_t most_rows = 0;
    tl_begin_public_call(&call, &inputs->diag);
    if (read_query(&call.arena, query, &request, &most_rows) &&
        tl_query_top(inputs->catalogue, &call.arena, &request, (tl_top_request){0}, &top))
        tl_write_top(&call.printer, &top, most_rows);
    return tl_end_public_call(&call);
}

tracelift_result *tracelift_lines(tracelift_inputs *inputs, const tracelift_query *query) {
    tl_public_call call;
    tl_profile_request request;
    tl_lines_request wanted = {0};
    tl_lines_result lines;
    tl_begin_public_call(&call, &inputs->diag);
    if (read_query(&call.arena, query, &request, &wanted.most_rows) &&
        tl_query_lines(inputs->catalogue, &call.arena, &request, wanted, &lines))
        tl_write_lines(&call.printer, &lines, (tl_lines_layout){0});
    return tl_end_public_call(&call);
}

tracelift_result *tracelift_leaks(tracelift_inputs *inputs) {
    tl_public_call call;
    tl_leak_request request = {.min_growth = TL_DEFAULT_MIN_GROWTH};
    tl_leak_result leaks;
    tl_begin_public_call(&call, &inputs->diag);
    if (call.printer.out && tl_query_leaks(inputs->catalogue, &call.arena, &request, &leaks))
        tl_write_leaks(
            &call.printer,
            &(tl_leaks_view){.history = &leaks.history, .report = &leaks.report, .rows = SIZE_MAX});
    return tl_end_public_call(&call);
}

tracelift_result *tracelift_explain(tracelift_inputs *inputs) {
    tl_public_call call;
    tl_explanation explanation;
    tl_begin_public_call(&call, &inputs->diag);
    if (call.printer.out &&
        tl_query_findings(inputs->catalogue, &call.arena, (tl_known_results){0}, &explanation))
        tl_write_explanation(&call.printer,
                             &(tl_findings_view){&explanation, inputs->catalogue->options.paths});
    return tl_end_public_call(&call);
}
