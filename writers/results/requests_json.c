// The JSON of `requests`, which the page reads too.
#include "writers/results/requests.h"

typedef enum {
    PARTS,
    DIFFERENCES,
    STEPS
} part_list_kind;

static void write_site(tl_json *json, const tl_request_site *site) {
    tl_json_string(json, "function", site->function);
    tl_json_string(json, "display", site->display);
    tl_json_string(json, "file", site->file);
    tl_json_cell(json, "line", TL_CELL_ID,
                 &(tl_cell){.missing = !site->file || !site->line, .integer = site->line});
}

static void write_parts(tl_json *json, const char *key, const tl_request_part_array *parts,
                        part_list_kind kind) {
    tl_json_begin_array(json, key);
    TL_EACH(const tl_request_part, part, parts) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "kind", tl_part_kind_name(part->kind));
        write_site(json, &part->site);
        if (kind == STEPS) tl_json_milliseconds(json, "start_ms", part->start);
        tl_json_milliseconds(json, kind == DIFFERENCES ? "slow_ms" : "ms", part->time);
        if (kind == DIFFERENCES) tl_json_milliseconds(json, "median_ms", part->usual);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void write_calls(tl_json *json, const char *key, const tl_endpoint *endpoint, bool activities) {
    tl_json_begin_array(json, key);
    TL_EACH(const tl_endpoint_call, call, &endpoint->calls) {
        if ((call->kind == TL_CALL_ACTIVITY) != activities) continue;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "kind", tl_call_kind_name(call->kind));
        tl_json_string(json, "name", call->name);
        tl_json_number(json, "per_request", call->per_request);
        tl_json_milliseconds(json, "ms", call->time);
        write_site(json, &call->site);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void write_queueing(tl_json *json, const tl_endpoint *endpoint) {
    if (!endpoint->with_queue.count) {
        tl_json_null(json, "with_queue");
        return;
    }
    tl_json_begin_object(json, "with_queue");
    tl_json_unsigned(json, "count", endpoint->with_queue.count);
    tl_json_milliseconds(json, "queued_ms", endpoint->with_queue.mean_wait);
    tl_json_milliseconds(json, "p50_ms", endpoint->with_queue.median);
    tl_json_milliseconds(json, "p99_ms", endpoint->with_queue.p99);
    tl_json_end_object(json);
}

static void write_endpoint(tl_json *json, const tl_endpoint *endpoint) {
    write_queueing(json, endpoint);
    tl_json_begin_array(json, "statuses");
    TL_EACH(const tl_status_count, status, &endpoint->statuses) {
        tl_json_begin_object(json, NULL);
        tl_json_unsigned(json, "status", status->status);
        tl_json_unsigned(json, "count", status->count);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    write_parts(json, "parts", &endpoint->parts, PARTS);
    write_calls(json, "calls", endpoint, false);
    write_calls(json, "activities", endpoint, true);
    write_parts(json, "differences", &endpoint->differences, DIFFERENCES);
}

static void write_slow_request(tl_json *json, const tl_slow_request *request) {
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "endpoint", request->endpoint);
    tl_json_string(json, "path", *request->path ? request->path : NULL);
    tl_json_cell(json, "status", TL_CELL_ID,
                 &(tl_cell){.missing = !request->status, .integer = request->status});
    tl_json_bool(json, "finished", request->is_finished);
    tl_json_milliseconds(json, "start_ms", request->start);
    tl_json_milliseconds(json, "ms", request->duration);
    write_parts(json, "parts", &request->parts, PARTS);
    write_parts(json, "timeline", &request->timeline, STEPS);
    tl_json_end_object(json);
}

void tl_json_requests(tl_arena *arena, tl_json *json, const tl_requests_result *result, size_t row_limit) {
    tl_table endpoints = tl_endpoint_table(arena, result, row_limit);
    tl_json_milliseconds(json, "duration_ms", result->duration);
    tl_json_unsigned(json, "count", result->count);
    tl_json_unsigned(json, "unfinished", result->unfinished);
    tl_json_bool(json, "pool_starved", result->is_pool_starved);
    tl_json_milliseconds(json, "pool_exhausted_ms", result->pool_exhausted);
    tl_json_begin_array(json, "endpoints");
    for (size_t row = 0; row < tl_row_count(&endpoints); row++) {
        tl_json_begin_object(json, NULL);
        tl_json_row(json, &endpoints, row);
        write_endpoint(json, &result->endpoints.items[row]);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    tl_json_begin_array(json, "slowest");
    TL_EACH(const tl_slow_request, request, &result->slowest) {
        write_slow_request(json, request);
    }
    tl_json_end_array(json);
}
