#include "writers/results/suspects.h"

#include "writers/heap/wording.h"
#include "writers/results/leak_parts.h"

static const char *show_further_growth(tl_arena *arena, const tl_further_growth *further) {
    const char *chain = tl_show_folded_path(arena, &further->path, 0);
    return chain ? tl_format(arena, "and partly (+%s per snapshot) under %s",
                             tl_show_bytes(further->bytes_per_snapshot).text, chain)
                 : NULL;
}

static const char *show_paths(tl_arena *arena, const tl_suspect *suspect) {
    const char *text = tl_show_folded_path(arena, &suspect->path, 0);
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        const char *more = show_further_growth(arena, further);
        text = text && more ? tl_format(arena, "%s; %s", text, more) : NULL;
    }
    return text;
}

typedef struct {
    const tl_suspect **items;
    size_t count;
} suspect_list;

static int compare_by_group(const void *a, const void *b) {
    const tl_suspect *x = *(const tl_suspect *const *)a, *y = *(const tl_suspect *const *)b;
    return x->group != y->group ? TL_COMPARE(x->group, y->group) : TL_COMPARE(x, y);
}

// Empty when there is no memory.
static suspect_list shown_suspects(tl_arena *arena, const tl_leaks_view *view) {
    size_t count = TL_MIN(view->rows, view->report->suspects.count);
    suspect_list list = {TL_NEW(arena, const tl_suspect *, count), 0};
    for (; list.items && list.count < count; list.count++)
        list.items[list.count] = &view->report->suspects.items[list.count];
    return list;
}

static tl_table suspect_table(tl_arena *arena, suspect_list suspects) {
    static const tl_column columns[] = {
        {"type", NULL, .kind = TL_CELL_NAME},
        {"module", NULL, .kind = TL_CELL_NAME},
        {"confidence", NULL, .kind = TL_CELL_TEXT},
        {"badge", "Badge", .kind = TL_CELL_TEXT},
        {"streak", NULL, .kind = TL_CELL_COUNT},
        {"count", NULL, .kind = TL_CELL_COUNT},
        {"bytes", NULL, .kind = TL_CELL_BYTES},
        {"count_delta", NULL, .kind = TL_CELL_COUNT},
        {"bytes_delta", NULL, .kind = TL_CELL_BYTES},
        {"bytes_per_snapshot", "Per snapshot", .kind = TL_CELL_BYTES, .show_sign = true},
        {NULL, "Type", .kind = TL_CELL_NAME},
        {"owner", "Owner", .kind = TL_CELL_NAME},
        {"group", NULL, .kind = TL_CELL_ID},
        {"root", NULL, .kind = TL_CELL_NAME},
        {"path", NULL, .kind = TL_CELL_LIST},
        {NULL, "Source", .kind = TL_CELL_NAME},
        {NULL, "Path", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < suspects.count; i++) {
        const tl_suspect *suspect = suspects.items[i];
        tl_add_text(&table, suspect->type.name);
        tl_add_text(&table, suspect->type.module);
        tl_add_text(&table, tl_confidence_name(suspect->confidence));
        tl_add_text(&table, tl_show_suspect_badge(arena, suspect));
        tl_add_integer(&table, suspect->streak);
        tl_add_integer(&table, suspect->type.count);
        tl_add_integer(&table, suspect->type.bytes);
        tl_add_integer(&table, suspect->count_delta);
        tl_add_integer(&table, suspect->bytes_delta);
        tl_add_integer(&table, suspect->bytes_per_snapshot);
        tl_add_text(&table, suspect->type.name);
        tl_add_text(&table, suspect->owner ? suspect->owner->name : NULL);
        tl_add_integer(&table, suspect->group);
        tl_add_text(&table, suspect->path.root);
        tl_add_cell(&table, (tl_cell){.list = tl_path_type_names(arena, &suspect->path)});
        tl_add_text(&table, tl_show_anchor(arena, &suspect->type));
        tl_add_text(&table, show_paths(arena, suspect));
        tl_add_location(&table, suspect->type.file, suspect->type.line);
    }
    return table;
}

static void json_further_growth(tl_arena *arena, tl_json *json, const tl_suspect *suspect) {
    tl_json_begin_array(json, "also_grew");
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "root", further->path.root);
        tl_json_cell(json, "path", TL_CELL_LIST,
                     &(tl_cell){.list = tl_path_type_names(arena, &further->path)});
        tl_json_integer(json, "bytes_per_snapshot", further->bytes_per_snapshot);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void json_groups(tl_json *json, tl_arena *arena, const tl_leak_report *report) {
    tl_json_begin_array(json, "groups");
    TL_EACH(const tl_suspect_group, group, &report->groups) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "root", group->root);
        tl_json_string(json, "holder", group->holder->name);
        tl_json_string(json, "confidence", tl_confidence_name(group->confidence));
        tl_json_integer(json, "bytes_per_snapshot", group->bytes_per_snapshot);
        tl_json_integer(json, "suspects", group->suspect_count);
        tl_json_string(json, "summary", tl_show_group(arena, group));
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

void tl_json_suspects(tl_json *json, tl_arena *arena, const tl_leaks_view *view) {
    tl_table table = suspect_table(arena, shown_suspects(arena, view));
    json_groups(json, arena, view->report);
    tl_json_begin_array(json, "suspects");
    for (size_t i = 0; i < tl_row_count(&table); i++) {
        const tl_suspect *suspect = &view->report->suspects.items[i];
        tl_json_begin_object(json, NULL);
        tl_json_row(json, &table, i);
        tl_json_path_fields(json, &suspect->path);
        tl_json_cell(json, "leak", TL_CELL_ID,
                     &(tl_cell){.missing = suspect->leak == TL_NONE, .integer = suspect->leak});
        tl_json_series(json, "counts", suspect->counts, view->history->count);
        tl_json_series(json, "sizes", suspect->sizes, view->history->count);
        json_further_growth(arena, json, suspect);
        tl_json_allocation_sites(json, &suspect->allocated_at);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

// "System.Byte[] in Session  Session.cs:12"
static const char *subject_of(tl_arena *arena, const tl_suspect *suspect) {
    const char *anchor =
        tl_show_anchor(arena, suspect->owner && !suspect->type.file ? suspect->owner : &suspect->type);
    const char *subject = tl_format(arena, "%s%s%s%s%s", suspect->type.name, suspect->owner ? " in " : "",
                                    suspect->owner ? tl_show_type(arena, suspect->owner->name) : "",
                                    anchor ? "  " : "", anchor ? anchor : "");
    return subject ? subject : "";
}

static void print_suspect(const tl_printer *printer, const tl_suspect *suspect) {
    tl_arena *arena = printer->arena;
    const char *badge = tl_show_suspect_badge(arena, suspect);
    tl_write_badge(printer, suspect->confidence, badge ? badge : "low: grows in steps");
    tl_write_plain(printer->out, subject_of(arena, suspect));
    tl_write_char(printer->out, '\n');
    tl_write_detail(printer, tl_format(arena, "+%s per snapshot; now %s object%s, %s",
                                       tl_show_bytes(suspect->bytes_per_snapshot).text,
                                       tl_show_count(suspect->type.count).text,
                                       tl_plural((uint64_t)suspect->type.count),
                                       tl_show_bytes(suspect->type.bytes).text));
    tl_write_detail(printer, tl_show_folded_path(arena, &suspect->path, 0));
    TL_EACH(const tl_further_growth, further, &suspect->also_grew)
        tl_write_detail(printer, show_further_growth(arena, further));
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at)
        tl_write_detail(printer,
                        tl_format(arena, "about %s (%s) allocated in %s", tl_show_bytes(site->bytes).text,
                                  tl_show_percent(site->share).text, tl_show_site_stack(arena, site)));
}

static void print_group(const tl_printer *printer, const tl_leak_report *report, suspect_list suspects) {
    tl_write_heading(printer, "%s",
                     tl_show_group(printer->arena, &report->groups.items[suspects.items[0]->group]));
    if (printer->format == TL_FORMAT_MARKDOWN) {
        tl_table table = suspect_table(printer->arena, suspects);
        tl_write_table(printer, &table);
        return;
    }
    for (size_t i = 0; i < suspects.count; i++) print_suspect(printer, suspects.items[i]);
}

void tl_write_suspects(const tl_printer *printer, const tl_leaks_view *view) {
    suspect_list all = shown_suspects(printer->arena, view);
    if (printer->format == TL_FORMAT_CSV) {
        tl_table table = suspect_table(printer->arena, all);
        tl_write_table(printer, &table);
        return;
    }
    tl_sort(all.items, all.count, sizeof(const tl_suspect *), compare_by_group);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && all.items[end]->group == all.items[start]->group) end++;
        print_group(printer, view->report, (suspect_list){all.items + start, end - start});
    }
}
