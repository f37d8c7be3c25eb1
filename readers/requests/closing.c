// Puts a request that has ended into the log.
#include "dotnet/request_names.h"
#include "readers/requests/reader.h"

enum {
    MOST_ENDPOINTS = 2000,
    NOT_FOUND = 404
};

uint32_t tl_intern_name(tl_arena *arena, tl_intern_table *table, const char *name, size_t most) {
    bool is_refused = table->entries.count >= most && tl_intern_find(table, name, strlen(name)) == TL_NONE;
    return tl_intern_string(arena, table, is_refused ? "[other]" : name);
}

static bool add_route(tl_request_reader *reader, tl_open_request *request) {
    const char *path = tl_text_string(&request->path);
    if (request->is_routed)
        return tl_add_route_template(reader->scratch, &reader->name, path,
                                     tl_text_string(&request->route_values));
    if (reader->has_routes && request->status == NOT_FOUND)
        return tl_text_add_string(reader->scratch, &reader->name, "[no route]");
    return tl_add_path_without_ids(reader->scratch, &reader->name, path);
}

static uint32_t find_endpoint(tl_request_reader *reader, tl_open_request *request) {
    reader->name.count = 0;
    bool ok = tl_text_add_string(reader->scratch, &reader->name, tl_text_string(&request->name)) &&
              (!request->is_http ||
               (tl_text_add_string(reader->scratch, &reader->name, " ") && add_route(reader, request)));
    return ok ? tl_intern_name(reader->arena, &reader->log->endpoints, tl_text_string(&reader->name),
                               MOST_ENDPOINTS)
              : TL_NONE;
}

static int compare_runs(const void *left, const void *right) {
    const tl_request_run *a = left, *b = right;
    if (a->start != b->start) return TL_COMPARE(a->start, b->start);
    return a->end != b->end ? TL_COMPARE(a->end, b->end) : TL_COMPARE(a->thread_id, b->thread_id);
}

static void order_runs(tl_open_request *request) {
    for (size_t i = 1; i < request->runs.count; i++) {
        if (request->runs.items[i - 1].start <= request->runs.items[i].start) continue;
        TL_SORT(&request->runs, compare_runs);
        return;
    }
}

// A nested activity splits a thread's run in three.
static void join_runs(tl_open_request *request) {
    size_t kept = 0;
    TL_EACH(const tl_request_run, run, &request->runs) {
        tl_request_run clipped = {TL_MAX(run->start, request->start), TL_MIN(run->end, request->end),
                                  run->thread_id, TL_NONE};
        tl_request_run *last = kept ? &request->runs.items[kept - 1] : NULL;
        if (clipped.start >= clipped.end) continue;
        if (last && last->thread_id == clipped.thread_id && last->end == clipped.start)
            last->end = clipped.end;
        else
            request->runs.items[kept++] = clipped;
    }
    request->runs.count = kept;
}

static uint8_t unit_bits_of(const tl_open_request *request) {
    uint8_t bits = 0;
    while ((uint64_t)(request->end - request->start) >> bits >= UINT32_MAX) bits++;
    return bits;
}

// It rounds up, so that the last run still ends with its request.
static uint32_t pack_time(const tl_open_request *request, uint8_t unit_bits, int64_t time) {
    return (uint32_t)(((uint64_t)(time - request->start) + (UINT64_C(1) << unit_bits) - 1) >> unit_bits);
}

static bool add_runs(tl_request_reader *reader, tl_open_request *request) {
    order_runs(request);
    join_runs(request);
    tl_request_run last = {request->end, request->end, 0, TL_NONE};
    if (!request->has_ended && request->runs.count && !TL_PUSH(reader->scratch, &request->runs, last))
        return false;
    if (!tl_find_await_chains(reader, request)) return false;
    uint8_t bits = unit_bits_of(request);
    TL_EACH(const tl_request_run, run, &request->runs) {
        tl_packed_run packed = {pack_time(request, bits, run->start), pack_time(request, bits, run->end),
                                run->thread_id, run->awaits};
        if (!TL_PUSH(reader->arena, &reader->log->runs, packed)) return false;
    }
    return true;
}

static bool add_calls(tl_request_reader *reader, tl_open_request *request) {
    TL_EACH(tl_open_call, open, &request->calls) {
        if (open->activity) open->call.end = request->end;
        open->call.start = TL_MAX(open->call.start, request->start);
        open->call.end = TL_MAX(open->call.end, open->call.start);
        if (!TL_PUSH(reader->arena, &reader->log->calls, open->call)) return false;
    }
    return true;
}

bool tl_close_request(tl_request_reader *reader, tl_open_request *request) {
    tl_request_log *log = reader->log;
    uint32_t endpoint = find_endpoint(reader, request), path = (uint32_t)log->paths.count;
    size_t path_size = request->path.count + 1;
    if (endpoint == TL_NONE || !add_runs(reader, request) || !add_calls(reader, request) ||
        !TL_RESERVE(reader->arena, &log->paths, path_size))
        return false;
    memcpy(log->paths.items + path, tl_text_string(&request->path), path_size);
    log->paths.count += path_size;
    return TL_PUSH(reader->arena, &log->requests,
                   (tl_request){request->start, request->end, endpoint, path, (uint32_t)log->runs.count,
                                (uint32_t)log->calls.count, request->status, request->has_ended,
                                unit_bits_of(request)});
}
