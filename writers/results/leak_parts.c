#include "writers/results/leak_parts.h"

#include "base/text.h"

void tl_write_badge(const tl_printer *printer, tl_confidence confidence, const char *badge) {
    static const char *const styles[] = {TL_BOLD, TL_YELLOW, TL_RED};
    tl_write_char(printer->out, '\n');
    tl_write_style(printer->out, styles[confidence], printer->terminal);
    tl_write_string(printer->out, badge);
    tl_write_style(printer->out, TL_RESET, printer->terminal);
    tl_write_string(printer->out, "  ");
}

void tl_write_detail(const tl_printer *printer, const char *text) {
    tl_write_string(printer->out, TL_DETAIL_INDENT);
    tl_write_wrapped(printer->out, text ? text : "", strlen(TL_DETAIL_INDENT), printer->terminal);
}

const char *tl_show_site_stack(tl_arena *arena, const tl_allocation_site *site) {
    tl_text text = {0};
    TL_EACH(const tl_allocating_frame, frame, &site->frames) {
        const char *line =
            frame->file ? tl_format(arena, " (%s:%u)", tl_base_name(frame->file), frame->line) : NULL;
        tl_text_add_string(arena, &text, text.count ? " ← " : "");
        tl_text_add_string(arena, &text, frame->display);
        tl_text_add_string(arena, &text, line ? line : "");
    }
    return tl_text_string(&text);
}

void tl_json_line(tl_json *json, const char *file, uint32_t line) {
    tl_json_string(json, "file", file);
    tl_json_cell(json, "line", TL_CELL_ID, &(tl_cell){.missing = !file, .integer = line});
}

void tl_json_series(tl_json *json, const char *key, const int64_t *values, size_t count) {
    tl_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) tl_json_integer(json, NULL, values[i]);
    tl_json_end_array(json);
}

void tl_json_allocation_sites(tl_json *json, const tl_allocation_site_array *sites) {
    tl_json_begin_array(json, "allocated_at");
    TL_EACH(const tl_allocation_site, site, sites) {
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "bytes", site->bytes);
        tl_json_number(json, "share", site->share);
        tl_json_begin_array(json, "stack");
        TL_EACH(const tl_allocating_frame, frame, &site->frames) {
            tl_json_begin_object(json, NULL);
            tl_json_string(json, "function", frame->function);
            tl_json_string(json, "display", frame->display);
            tl_json_line(json, frame->file, frame->line);
            tl_json_end_object(json);
        }
        tl_json_end_array(json);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}
