#include "cli/input/heap.h"

#include "analyzer/heap/summary.h"
#include "analyzer/heap/types.h"
#include "cli/input/type_symbols.h"

const tl_option tl_snapshot_options[] = {
    {"snapshot", 0, "N", "Which of several snapshots, counting from 1; by default the last whole one"}, {0}};

static tl_heap_series *new_series(tl_cli *cli, size_t paths, bool keep_addresses) {
    tl_series_options options = {.keep_addresses = keep_addresses, .read_ahead = paths == 1};
    return tl_watch_for_symbols(cli, &options) ? tl_heap_series_new(cli->arena, options) : NULL;
}

tl_heap_series *tl_open_heaps(tl_cli *cli, const char *const *paths, size_t count, bool keep_addresses) {
    tl_heap_series *series = new_series(cli, count, keep_addresses);
    for (size_t i = 0; series && i < count; i++) {
        if (tl_heap_series_add(series, paths[i])) continue;
        tl_heap_series_free(series);
        return NULL;
    }
    return series;
}

static bool reads_one_pipe(const tl_cli *cli) {
    return cli->operands.count == 1 && tl_is_pipe(cli->operands.items[0]);
}

tl_heap_series *tl_expect_heaps(tl_cli *cli, tl_trace_set *set, bool keep_addresses) {
    tl_heap_series *series = new_series(cli, cli->operands.count, keep_addresses);
    tl_scan_hooks hooks;
    if (!series || !reads_one_pipe(cli)) return series;
    if (!tl_heap_series_join(series, cli->operands.items[0], &hooks)) return NULL;
    set->visit_other = hooks.visit_other;
    set->before_trace = hooks.before_trace;
    set->context = hooks.context;
    set->symbols = tl_symbols_of(series)->store;
    return series;
}

bool tl_gather_heaps(tl_cli *cli, tl_heap_series *series) {
    if (reads_one_pipe(cli)) return tl_heap_series_settle(series);
    TL_EACH(const char *const, path, &cli->operands) {
        if (!tl_is_pipe(*path) && !tl_heap_series_add(series, *path)) return false;
    }
    return true;
}

bool tl_require_heaps(tl_cli *cli, const tl_heap_series *series, const char *path) {
    return tl_heap_series_length(series) ||
           tl_fail(cli->diag, TL_ERROR_NO_DATA,
                   "%s holds no heap snapshot. Take one with `tracelift snapshot -p PID -o DIR`.",
                   strcmp(path, "-") == 0 ? "standard input" : path);
}

size_t tl_last_whole_snapshot(const tl_heap_series *series) {
    size_t length = tl_heap_series_length(series), whole = length;
    while (whole && !tl_heap_series_at(series, whole - 1)->complete) whole--;
    return (whole ? whole : length) - 1;
}

bool tl_choose_snapshot(tl_cli *cli, const tl_heap_series *series, size_t *index) {
    size_t length = tl_heap_series_length(series);
    uint64_t asked = tl_arg_count(cli, "snapshot", 1, UINT32_MAX);
    if (!tl_ok(cli->diag)) return false;
    if (tl_flag(cli, "snapshot")) {
        *index = (size_t)asked - 1;
        return (asked && asked <= length) ||
               tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--snapshot needs a number from 1 to %zu: there %s %zu snapshot%s.", length,
                       length == 1 ? "is" : "are", length, tl_plural(length));
    }
    *index = tl_last_whole_snapshot(series);
    const tl_snapshot *last = tl_heap_series_at(series, length - 1);
    return *index == length - 1 || tl_damage(cli->diag, "INCOMPLETE_SNAPSHOT",
                                             "%s is incomplete: %s. The last whole snapshot is used instead.",
                                             last->name, last->loss);
}

typedef struct {
    tl_type_symbols *symbols;
    tl_heap_visitor visit;
    void *context;
} heap_visit;

static bool name_and_visit(void *context, tl_heap *heap) {
    heap_visit *visit = context;
    return tl_add_type_symbols(visit->symbols, heap) && tl_name_heap_types(heap) &&
           visit->visit(visit->context, heap);
}

bool tl_visit_heaps(tl_cli *cli, tl_heap_series *series, size_t first, size_t count, tl_heap_visitor visit,
                    void *context) {
    return tl_heap_series_read(series, first, count, name_and_visit,
                               &(heap_visit){tl_symbols_of(series), visit, context}) &&
           tl_ok(cli->diag);
}

bool tl_visit_chosen_heap(tl_cli *cli, const char *const *paths, size_t count, bool keep_addresses,
                          tl_heap_visitor visit, void *context) {
    tl_heap_series *series = tl_open_heaps(cli, paths, count, keep_addresses);
    size_t index = 0;
    bool ok = series && tl_require_heaps(cli, series, paths[0]) && tl_choose_snapshot(cli, series, &index) &&
              tl_visit_heaps(cli, series, index, 1, visit, context);
    tl_heap_series_free(series);
    return ok;
}

typedef struct {
    tl_arena *arena;
    tl_heap_timeline *timeline;
    unsigned parts;
} timeline_loader;

static bool add_summary(void *context, const tl_heap *heap) {
    timeline_loader *loader = context;
    tl_heap_summary summary;
    return tl_summarize_heap(loader->arena, heap, loader->parts, &summary) &&
           TL_PUSH(loader->arena, loader->timeline, summary);
}

bool tl_load_timeline(tl_cli *cli, tl_heap_series *series, tl_heap_timeline *timeline) {
    size_t length = tl_heap_series_length(series), whole = 0;
    for (size_t i = 0; i < length; i++) whole += tl_heap_series_at(series, i)->complete;
    *timeline = (tl_heap_timeline){0};
    timeline_loader loader = {cli->arena, timeline, TL_SUMMARY_PATHS | (whole == 1 ? TL_SUMMARY_HOLDERS : 0)};
    tl_heap_series_check_order(series);
    return tl_visit_heaps(cli, series, 0, length, add_summary, &loader);
}
