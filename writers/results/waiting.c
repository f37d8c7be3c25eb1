#include "writers/results/waiting.h"

#include "base/text.h"
#include "model/profile.h"

enum {
    SITES_IN_TEXT = 3
};

const char *tl_show_cores_used(tl_arena *arena, const tl_waiting *waiting) {
    if (!waiting || !waiting->duration) return "";
    const char *text = tl_format(arena, ", using %.2f cores", tl_cores_used(waiting));
    return text ? text : "";
}

static const char *show_site(tl_arena *arena, const tl_wait_site *site) {
    const char *text = site->display;
    if (site->file) text = tl_format(arena, "%s (%s:%u)", text, tl_base_name(site->file), site->line);
    if (text && site->call) text = tl_format(arena, "%s, which calls %s", text, site->call);
    return text ? text : "";
}

static void write_starvation(const tl_printer *printer, const tl_thread_pool *pool) {
    tl_write_heading(printer, "Thread pool starved: for %s no worker was free, and it grew to %u threads.",
                     tl_show_duration(pool->exhausted).text, pool->most_threads);
    if (pool->cause.function)
        tl_write_note(printer, "Its workers were blocked for %s in %s.",
                      tl_show_duration(pool->cause.time).text, show_site(printer->arena, &pool->cause));
}

static void add_site_row(tl_table *table, const tl_waiting *waiting, int64_t time, const char *text) {
    if (time <= waiting->blocked / 20) return;
    tl_add_integer(table, time);
    tl_add_number(table, (double)time / (double)waiting->blocked);
    tl_add_text(table, text);
}

static void write_sites(const tl_printer *printer, const tl_waiting *waiting) {
    static const tl_column columns[] = {
        {NULL, "Blocked", .kind = TL_CELL_DURATION},
        {NULL, "Share", .kind = TL_CELL_HEAT},
        {NULL, "In", .kind = TL_CELL_TEXT},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    for (size_t i = 0; i < TL_MIN(waiting->site_count, SITES_IN_TEXT); i++)
        add_site_row(&table, waiting, waiting->sites[i].time, show_site(printer->arena, &waiting->sites[i]));
    add_site_row(&table, waiting, waiting->blocked_without_stack, TL_NO_STACK_FRAME);
    tl_write_table(printer, &table);
}

void tl_write_waiting_lead(const tl_printer *printer, const tl_waiting *waiting) {
    if (!tl_leads_with_waiting(waiting) || printer->format == TL_FORMAT_CSV) return;
    if (waiting->pool.is_starved) {
        write_starvation(printer, &waiting->pool);
    } else {
        tl_write_heading(printer, "Mostly waiting: in %s, threads ran for %s and were blocked for %s.",
                         tl_show_duration(waiting->duration).text, tl_show_duration(waiting->running).text,
                         tl_show_duration(waiting->blocked).text);
        write_sites(printer, waiting);
    }
    tl_write_note(printer,
                  "`tracelift top --metric wait` shows every wait. What follows is only the CPU time.");
}

void tl_write_thread_pool(const tl_printer *printer, const tl_waiting *waiting) {
    const tl_thread_pool *pool = waiting ? &waiting->pool : NULL;
    if (!pool || !pool->most_threads) return;
    if (pool->is_starved)
        write_starvation(printer, pool);
    else
        tl_write_note(printer, "The thread pool had up to %u thread%s.", pool->most_threads,
                      tl_plural(pool->most_threads));
    if (pool->work_items)
        tl_write_note(
            printer, "Its %s work items were queued for %s at the median, %s at p99 and %s at most.",
            tl_show_count((int64_t)pool->work_items).text, tl_show_duration(pool->median_delay).text,
            tl_show_duration(pool->p99_delay).text, tl_show_duration(pool->longest_delay).text);
}

static void json_site(tl_json *json, const char *key, const tl_wait_site *site) {
    tl_json_begin_object(json, key);
    tl_json_string(json, "function", site->function);
    tl_json_string(json, "display", site->display);
    tl_json_string(json, "file", site->file);
    tl_json_cell(json, "line", TL_CELL_ID, &(tl_cell){.missing = !site->line, .integer = site->line});
    tl_json_string(json, "call", site->call);
    tl_json_milliseconds(json, "ms", site->time);
    tl_json_end_object(json);
}

static void json_waits(tl_json *json, const tl_waiting *waiting) {
    tl_json_begin_object(json, "waits");
    tl_json_bool(json, "mostly_waiting", waiting->is_mostly_waiting);
    tl_json_milliseconds(json, "blocked_ms", waiting->blocked);
    tl_json_milliseconds(json, "without_stack_ms", waiting->blocked_without_stack);
    tl_json_cell(json, "ready_ms", TL_CELL_DURATION,
                 &(tl_cell){.missing = !waiting->knows_ready, .integer = waiting->ready});
    tl_json_begin_array(json, "sites");
    for (size_t i = 0; i < waiting->site_count; i++) json_site(json, NULL, &waiting->sites[i]);
    tl_json_end_array(json);
    tl_json_end_object(json);
}

static void json_queue(tl_json *json, const tl_thread_pool *pool) {
    tl_json_begin_object(json, "queue");
    tl_json_unsigned(json, "work_items", pool->work_items);
    tl_json_milliseconds(json, "p50_ms", pool->median_delay);
    tl_json_milliseconds(json, "p99_ms", pool->p99_delay);
    tl_json_milliseconds(json, "longest_ms", pool->longest_delay);
    tl_json_end_object(json);
}

static void json_pool(tl_json *json, const tl_thread_pool *pool) {
    tl_json_begin_object(json, "thread_pool");
    tl_json_integer(json, "threads_at_first", pool->threads_at_first);
    tl_json_integer(json, "most_threads", pool->most_threads);
    tl_json_milliseconds(json, "exhausted_ms", pool->exhausted);
    tl_json_integer(json, "threads_added", pool->threads_added);
    tl_json_cell(json, "starved", TL_CELL_FLAG,
                 &(tl_cell){.missing = !pool->is_starved && !pool->sees_growth, .integer = pool->is_starved});
    if (pool->cause.function)
        json_site(json, "blocked_in", &pool->cause);
    else
        tl_json_null(json, "blocked_in");
    if (pool->work_items)
        json_queue(json, pool);
    else
        tl_json_null(json, "queue");
    tl_json_end_object(json);
}

void tl_json_waiting(tl_json *json, const tl_waiting *waiting) {
    if (waiting && waiting->duration)
        tl_json_number(json, "cores_used", tl_cores_used(waiting));
    else
        tl_json_null(json, "cores_used");
    if (waiting && waiting->has_waits)
        json_waits(json, waiting);
    else
        tl_json_null(json, "waits");
    if (waiting && waiting->pool.most_threads)
        json_pool(json, &waiting->pool);
    else
        tl_json_null(json, "thread_pool");
}
