#include "writers/results/leaks.h"

#include "base/text.h"
#include "writers/heap/wording.h"
#include "writers/results/snapshots.h"
#include "writers/text/source.h"

static const char *show_further_growth(tl_arena *arena, const tl_further_growth *further) {
    const char *chain = tl_show_path(arena, &further->path);
    return chain ? tl_format(arena, "and partly (+%s per snapshot) under %s",
                             tl_show_bytes(further->bytes_per_snapshot).text, chain)
                 : NULL;
}

static const char *show_paths(tl_arena *arena, const tl_suspect *suspect) {
    const char *text = tl_show_path(arena, &suspect->path);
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

static tl_table accumulation_table(const tl_printer *printer, const tl_leaks_view *view) {
    static const tl_column columns[] = {
        {"type", NULL, .kind = TL_CELL_NAME},
        {"count", NULL, .kind = TL_CELL_COUNT},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {"retained_objects", "Objects", .kind = TL_CELL_COUNT},
        {"root", NULL, .kind = TL_CELL_NAME},
        {"path", NULL, .kind = TL_CELL_LIST},
        {NULL, "Largest accumulation points", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_arena *arena = printer->arena;
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->accumulations.count); i++) {
        const tl_accumulation *point = &view->report->accumulations.items[i];
        tl_add_text(&table, point->type.name);
        tl_add_integer(&table, point->count);
        tl_add_integer(&table, point->retained_bytes);
        tl_add_integer(&table, point->retained_objects);
        tl_add_text(&table, point->path.root);
        tl_add_cell(&table, (tl_cell){.list = tl_path_type_names(arena, &point->path)});
        tl_add_text(&table, tl_show_path(table.arena, &point->path));
        tl_add_location(&table, point->type.file, point->type.line);
    }
    return table;
}

static void json_series(tl_json *json, const char *key, const int64_t *values, size_t count) {
    tl_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) tl_json_integer(json, NULL, values[i]);
    tl_json_end_array(json);
}

static void json_allocation_sites(tl_json *json, const tl_suspect *suspect) {
    tl_json_begin_array(json, "allocated_at");
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at) {
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "bytes", site->bytes);
        tl_json_number(json, "share", site->share);
        tl_json_begin_array(json, "stack");
        TL_EACH(const tl_allocating_frame, frame, &site->frames) {
            tl_json_begin_object(json, NULL);
            tl_json_string(json, "function", frame->function);
            tl_json_string(json, "file", frame->file);
            tl_json_cell(json, "line", TL_CELL_ID,
                         &(tl_cell){.missing = !frame->file, .integer = frame->line});
            tl_json_end_object(json);
        }
        tl_json_end_array(json);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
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

static void print_json(const tl_printer *printer, const tl_leaks_view *view) {
    const tl_leak_report *report = view->report;
    tl_table snapshots = tl_snapshot_table(printer->arena, view->history),
             suspects = suspect_table(printer->arena, shown_suspects(printer->arena, view)),
             accumulations = accumulation_table(printer, view);
    if (!tl_ok(printer->arena->diag)) return;
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "summary", tl_show_verdict(printer->arena, report));
    tl_json_table(&json, "snapshots", &snapshots);
    tl_json_begin_array(&json, "groups");
    TL_EACH(const tl_suspect_group, group, &report->groups) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "root", group->root);
        tl_json_string(&json, "holder", group->holder->name);
        tl_json_string(&json, "confidence", tl_confidence_name(group->confidence));
        tl_json_integer(&json, "bytes_per_snapshot", group->bytes_per_snapshot);
        tl_json_integer(&json, "suspects", group->suspect_count);
        tl_json_string(&json, "summary", tl_show_group(printer->arena, group));
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_json_begin_array(&json, "suspects");
    for (size_t i = 0; i < tl_row_count(&suspects); i++) {
        tl_json_begin_object(&json, NULL);
        tl_json_row(&json, &suspects, i);
        json_series(&json, "counts", report->suspects.items[i].counts, view->history->count);
        json_series(&json, "sizes", report->suspects.items[i].sizes, view->history->count);
        json_further_growth(printer->arena, &json, &report->suspects.items[i]);
        json_allocation_sites(&json, &report->suspects.items[i]);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_json_table(&json, "accumulation_points", &accumulations);
    tl_json_bool(&json, "truncated", view->rows < report->suspects.count + report->accumulations.count);
    tl_end_result(printer, &json);
}

// "System.Byte[] in Shop.Session"
static const char *subject_of(tl_arena *arena, const tl_suspect *suspect) {
    const char *owner = suspect->owner ? tl_short_type_name(arena, suspect->owner->name) : NULL;
    return owner ? tl_format(arena, "%s in %s", suspect->type.name, owner) : suspect->type.name;
}

static const char *show_site(tl_arena *arena, const tl_allocation_site *site) {
    const char *text = tl_format(arena, "about %s (%s) allocated in", tl_show_bytes(site->bytes).text,
                                 tl_show_percent(site->share).text);
    TL_EACH(const tl_allocating_frame, frame, &site->frames) {
        if (text)
            text =
                tl_format(arena, "%s%s %s", text, frame == site->frames.items ? "" : " ←", frame->function);
        if (text && frame->file)
            text = tl_format(arena, "%s (%s:%u)", text, tl_base_name(frame->file), frame->line);
    }
    return text;
}

static void print_suspect(const tl_printer *printer, const tl_suspect *suspect) {
    static const char *const styles[] = {TL_BOLD, TL_YELLOW, TL_RED};
    static const char indent[] = "    ";
    const tl_heap_type *painted = suspect->owner && !suspect->type.file ? suspect->owner : &suspect->type;
    const char *subject = subject_of(printer->arena, suspect),
               *anchor = tl_show_anchor(printer->arena, painted),
               *chain = tl_show_path(printer->arena, &suspect->path);
    const char *badge = tl_show_suspect_badge(printer->arena, suspect);
    if (!tl_ok(printer->arena->diag)) return;
    tl_write_char(printer->out, '\n');
    tl_write_style(printer->out, styles[suspect->confidence], printer->terminal);
    tl_write_string(printer->out, badge ? badge : "low: grows in steps");
    tl_write_style(printer->out, TL_RESET, printer->terminal);
    tl_write_string(printer->out, "  ");
    tl_write_plain(printer->out, subject);
    if (anchor) tl_write_string(printer->out, "  ");
    if (anchor) tl_write_plain(printer->out, anchor);
    tl_print(printer->out, "\n%s+%s per snapshot; now %s object%s, %s\n%s", indent,
             tl_show_bytes(suspect->bytes_per_snapshot).text, tl_show_count(suspect->type.count).text,
             tl_plural((uint64_t)suspect->type.count), tl_show_bytes(suspect->type.bytes).text, indent);
    tl_write_wrapped(printer->out, chain, strlen(indent), printer->terminal);
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        const char *more = show_further_growth(printer->arena, further);
        tl_write_string(printer->out, indent);
        tl_write_wrapped(printer->out, more ? more : "", strlen(indent), printer->terminal);
    }
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at) {
        const char *stack = show_site(printer->arena, site);
        tl_write_string(printer->out, indent);
        tl_write_wrapped(printer->out, stack ? stack : "", strlen(indent), printer->terminal);
    }
}

static void print_group(const tl_printer *printer, const tl_leak_report *report, suspect_list suspects) {
    const tl_suspect_group *group = &report->groups.items[suspects.items[0]->group];
    if (group == report->groups.items)
        tl_write_heading(printer, "Suspects under %s", group->root);
    else
        tl_write_heading(printer, "%s", tl_show_group(printer->arena, group));
    if (printer->format == TL_FORMAT_MARKDOWN) {
        tl_table table = suspect_table(printer->arena, suspects);
        tl_write_table(printer, &table);
        return;
    }
    for (size_t i = 0; i < suspects.count; i++) print_suspect(printer, suspects.items[i]);
}

static void print_groups(const tl_printer *printer, const tl_leaks_view *view) {
    suspect_list all = shown_suspects(printer->arena, view);
    tl_sort(all.items, all.count, sizeof(const tl_suspect *), compare_by_group);
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && all.items[end]->group == all.items[start]->group) end++;
        print_group(printer, view->report, (suspect_list){all.items + start, end - start});
    }
}

static void print_report(const tl_printer *printer, const tl_leaks_view *view) {
    const tl_leak_report *report = view->report;
    tl_table snapshots = tl_snapshot_table(printer->arena, view->history),
             accumulations = accumulation_table(printer, view);
    if (!tl_ok(printer->arena->diag)) return;
    tl_write_heading(printer, "%s", tl_show_verdict(printer->arena, report));
    tl_write_table(printer, &snapshots);
    tl_write_table(printer, &accumulations);
    print_groups(printer, view);
    size_t found = report->suspects.count + report->accumulations.count;
    if (view->rows < found) tl_write_note(printer, "%zu more; -n 0 shows all.", found - view->rows);
    if (report->whole_snapshots < 2)
        tl_write_note(printer,
                      "Let the program work, take another with `tracelift snapshot`, and give both.");
    else if (report->groups.count && report->whole_snapshots < 4)
        tl_write_note(printer, "High confidence needs three growths in a row, so four snapshots.");
}

static void print_quickfix(const tl_printer *printer, const tl_leaks_view *view) {
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->suspects.count); i++) {
        const tl_suspect *suspect = &view->report->suspects.items[i];
        if (!suspect->streak || !suspect->type.file) continue;
        const tl_source *source = view->find_source(view->sources, suspect->type.file);
        const char *message =
            tl_format(printer->arena, "%s %s, held by %s", tl_show_suspect_badge(printer->arena, suspect),
                      suspect->type.name, suspect->path.root);
        if (source && message)
            tl_write_quickfix(printer->out, source, suspect->type.file, suspect->type.line, message);
    }
    if (view->report->suspects.count && !tl_output_size(printer->out))
        TL_WARN(printer->arena->diag, no_suspect_lines);
}

static void print_csv(const tl_printer *printer, const tl_leaks_view *view) {
    tl_table table = view->report->whole_snapshots == 1
                         ? accumulation_table(printer, view)
                         : suspect_table(printer->arena, shown_suspects(printer->arena, view));
    tl_write_table(printer, &table);
}

void tl_write_leaks(const tl_printer *printer, const tl_leaks_view *view) {
    if (printer->format == TL_FORMAT_JSON)
        print_json(printer, view);
    else if (printer->format == TL_FORMAT_CSV)
        print_csv(printer, view);
    else if (printer->format == TL_FORMAT_OWN)
        print_quickfix(printer, view);
    else
        print_report(printer, view);
}
