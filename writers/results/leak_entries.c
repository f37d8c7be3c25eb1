#include "writers/results/leak_entries.h"

#include "writers/heap/wording.h"
#include "writers/results/leak_parts.h"

enum {
    MOST_TYPES_SHOWN = 5
};

static void json_holder(tl_json *json, const tl_holder *holder) {
    tl_json_string(json, "holder", holder->type);
    tl_json_string(json, "field", holder->field);
    tl_json_string(json, "certainty", tl_certainty_name(holder->certainty));
}

static void json_types(tl_json *json, const tl_leak *leak) {
    tl_json_begin_array(json, "types");
    TL_EACH(const tl_leaked_type, leaked, &leak->types) tl_json_string(json, NULL, leaked->type->name);
    tl_json_end_array(json);
    tl_json_begin_array(json, "growth");
    TL_EACH(const tl_leaked_type, leaked, &leak->types) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "type", leaked->type->name);
        tl_json_integer(json, "bytes_per_snapshot", leaked->bytes_per_snapshot);
        tl_json_number(json, "objects_per_snapshot", leaked->objects_per_snapshot);
        tl_json_integer(json, "count", leaked->count);
        tl_json_integer(json, "bytes", leaked->bytes);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void json_others(tl_json *json, const tl_leak *leak) {
    tl_json_begin_array(json, "subscribers");
    TL_EACH(const tl_subscribers, subscribers, &leak->subscribers) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "type", subscribers->type->name);
        tl_json_integer(json, "count", subscribers->count);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    tl_json_begin_array(json, "also_held_by");
    TL_EACH(const tl_holder, holder, &leak->also_held_by) {
        tl_json_begin_object(json, NULL);
        json_holder(json, holder);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void json_leak(tl_json *json, const tl_leak *leak, size_t snapshots) {
    tl_json_begin_object(json, NULL);
    json_holder(json, &leak->holder);
    tl_json_string(json, "confidence", tl_confidence_name(leak->confidence));
    tl_json_integer(json, "bytes_per_snapshot", leak->bytes_per_snapshot);
    tl_json_line(json, leak->file, leak->line);
    tl_json_integer(json, "objects", leak->objects);
    tl_json_integer(json, "bytes", leak->bytes);
    tl_json_series(json, "sizes", leak->sizes, snapshots);
    json_types(json, leak);
    tl_json_path(json, &leak->path);
    json_others(json, leak);
    tl_json_allocation_sites(json, &leak->allocated_at);
    tl_json_end_object(json);
}

void tl_json_leaks(tl_json *json, const tl_leaks_view *view) {
    tl_json_begin_array(json, "leaks");
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->leaks.count); i++)
        json_leak(json, &view->report->leaks.items[i], view->history->count);
    tl_json_end_array(json);
}

static const char *show_leaked_type(tl_arena *arena, const tl_leaked_type *leaked) {
    const char *name = tl_show_type(arena, leaked->type->name), *anchor = tl_show_anchor(arena, leaked->type);
    int64_t objects = tl_rounded(TL_MAX(leaked->objects_per_snapshot, 0));
    const char *count = objects ? tl_format(arena, "%s × ", tl_show_count(objects).text) : "";
    const char *size = tl_format(arena, "+%s", tl_show_bytes(leaked->bytes_per_snapshot).text);
    return count && size ? tl_format(arena, "%9s  %s%s%s%s", size, count, name, anchor ? "  " : "",
                                     anchor ? anchor : "")
                         : NULL;
}

static void print_types(const tl_printer *printer, const tl_leak *leak) {
    for (size_t i = 0; i < TL_MIN(leak->types.count, MOST_TYPES_SHOWN); i++) {
        const char *line = show_leaked_type(printer->arena, &leak->types.items[i]);
        tl_write_string(printer->out, TL_DETAIL_INDENT);
        tl_write_plain(printer->out, line ? line : "");
        tl_write_char(printer->out, '\n');
    }
}

static void print_leak(const tl_printer *printer, const tl_leak *leak) {
    tl_arena *arena = printer->arena;
    const char *mark = tl_confidence_mark(leak->confidence), *subscribers = tl_show_subscribers(arena, leak);
    tl_write_badge(printer, leak->confidence, mark);
    tl_write_wrapped(printer->out, tl_show_leak(arena, leak), tl_plain_width(mark) + 2, printer->terminal);
    print_types(printer, leak);
    tl_write_detail(printer,
                    tl_format(arena, "now %s in %s object%s", tl_show_bytes(leak->bytes).text,
                              tl_show_count(leak->objects).text, tl_plural((uint64_t)leak->objects)));
    if (subscribers) tl_write_detail(printer, tl_format(arena, "subscribers: %s", subscribers));
    tl_write_detail(printer,
                    tl_format(arena, "%s", tl_show_folded_path(arena, &leak->path, leak->first_held)));
    TL_EACH(const tl_holder, holder, &leak->also_held_by)
        tl_write_detail(printer, tl_format(arena, "also held by %s, which must let go too",
                                           tl_show_holder(arena, holder)));
    if (leak->allocated_at.count)
        tl_write_detail(printer, tl_format(arena, "allocated in %s",
                                           tl_show_site_stack(arena, &leak->allocated_at.items[0])));
}

static tl_table leak_table(tl_arena *arena, const tl_leaks_view *view) {
    static const tl_column columns[] = {
        {NULL, "Confidence", .kind = TL_CELL_TEXT},
        {NULL, "Per snapshot", .kind = TL_CELL_BYTES, .show_sign = true},
        {NULL, "Now", .kind = TL_CELL_BYTES},
        {NULL, "Holder", .kind = TL_CELL_NAME},
        {NULL, "Source", .kind = TL_CELL_NAME},
        {NULL, "Path", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->leaks.count); i++) {
        const tl_leak *leak = &view->report->leaks.items[i];
        tl_add_text(&table, tl_confidence_mark(leak->confidence));
        tl_add_integer(&table, leak->bytes_per_snapshot);
        tl_add_integer(&table, leak->bytes);
        tl_add_text(&table, tl_show_holder(arena, &leak->holder));
        tl_add_text(&table, tl_show_anchor(arena, &(tl_heap_type){.file = leak->file, .line = leak->line}));
        tl_add_text(&table, tl_show_folded_path(arena, &leak->path, leak->first_held));
    }
    return table;
}

void tl_write_leak_entries(const tl_printer *printer, const tl_leaks_view *view) {
    if (printer->format == TL_FORMAT_MARKDOWN) {
        tl_table table = leak_table(printer->arena, view);
        tl_write_table(printer, &table);
        return;
    }
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->leaks.count); i++)
        print_leak(printer, &view->report->leaks.items[i]);
}
