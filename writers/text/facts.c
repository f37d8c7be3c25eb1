#include "writers/text/facts.h"

static void add(tl_facts *facts, const char *key, const char *title, tl_cell_kind kind, tl_cell value) {
    (void)TL_PUSH(facts->arena, &facts->list, (tl_fact){{key, title, .kind = kind}, value});
}

void tl_add_text_fact(tl_facts *facts, const char *key, const char *title, const char *text) {
    add(facts, key, title, TL_CELL_TEXT, (tl_cell){.missing = !text || !*text, .text = text});
}

void tl_add_integer_fact(tl_facts *facts, const char *key, const char *title, tl_cell_kind kind,
                         int64_t integer) {
    add(facts, key, title, kind, (tl_cell){.integer = integer});
}

void tl_add_share_fact(tl_facts *facts, const char *key, const char *title, double share) {
    add(facts, key, title, TL_CELL_SHARE, (tl_cell){.number = share});
}

void tl_json_facts(tl_json *json, const tl_facts *facts) {
    TL_EACH(const tl_fact, fact, &facts->list) {
        if (fact->column.key) tl_json_cell(json, fact->column.key, fact->column.kind, &fact->value);
    }
}

static void print_as_row(const tl_printer *printer, const tl_facts *facts) {
    tl_column *columns = TL_NEW(printer->arena, tl_column, facts->list.count);
    if (!columns || !facts->list.count) return;
    tl_table table = {.arena = printer->arena, .columns = columns, .column_count = facts->list.count};
    for (size_t i = 0; i < facts->list.count; i++) {
        columns[i] = facts->list.items[i].column;
        tl_add_cell(&table, facts->list.items[i].value);
    }
    tl_write_table(printer, &table);
}

void tl_write_facts(const tl_printer *printer, const tl_facts *facts) {
    static const tl_column columns[] = {{NULL, "", .kind = TL_CELL_TEXT}, {NULL, "", .kind = TL_CELL_NAME}};
    if (printer->format == TL_FORMAT_CSV) {
        print_as_row(printer, facts);
        return;
    }
    tl_table table = TL_TABLE(printer->arena, columns);
    TL_EACH(const tl_fact, fact, &facts->list) {
        if (!fact->column.title || fact->value.missing) continue;
        tl_shown buffer;
        tl_add_text(&table, fact->column.title);
        tl_add_text(&table, tl_copy_string(printer->arena, tl_cell_text(printer->arena, &fact->column,
                                                                        &fact->value, &buffer)));
    }
    tl_write_table(printer, &table);
}
