#include "writers/results/events.h"

bool tl_begin_event_list(const tl_printer *printer, tl_event_list *list) {
    *list =
        (tl_event_list){*printer, tl_event_writer_new(printer->arena, printer->out, printer->terminal), 0};
    return list->writer != NULL;
}

void tl_write_capture_heading(tl_event_list *list, const char *name) {
    if (list->printer.format != TL_FORMAT_TEXT) return;
    if (name) tl_write_heading(&list->printer, "%s", name);
    tl_write_event_text_header(list->writer);
}

void tl_write_event(tl_event_list *list, const tl_event_record *event) {
    if (list->printer.format == TL_FORMAT_TEXT) {
        tl_write_event_text(list->writer, event);
    } else if (list->printer.format == TL_FORMAT_CSV) {
        if (!list->printed) tl_write_event_csv_header(list->writer);
        tl_write_event_csv(list->writer, event);
    } else {
        tl_write_event_json(list->writer, event);
    }
    list->printed++;
}

void tl_end_event_list(tl_event_list *list) {
    if (!list->printed && list->printer.format == TL_FORMAT_CSV) tl_write_event_csv_header(list->writer);
}

static tl_table count_table(tl_arena *arena, const tl_event_counts *counts, size_t row_limit) {
    static const tl_column columns[] = {
        {"count", "Count", .kind = TL_CELL_COUNT},
        {"provider", "Provider", .kind = TL_CELL_NAME},
        {"name", "Event", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(counts->rows.count, row_limit); i++) {
        tl_add_integer(&table, counts->rows.items[i].count);
        tl_add_text(&table, counts->rows.items[i].provider);
        tl_add_text(&table, counts->rows.items[i].name);
    }
    return table;
}

void tl_write_event_counts(const tl_printer *printer, const tl_event_counts *counts, size_t row_limit) {
    tl_table table = count_table(printer->arena, counts, row_limit);
    if (printer->format != TL_FORMAT_JSON) {
        tl_write_table(printer, &table);
        return;
    }
    tl_json json = tl_begin_result(printer);
    tl_json_unsigned(&json, "events", counts->total);
    tl_json_table(&json, "counts", &table);
    tl_end_result(printer, &json);
}
