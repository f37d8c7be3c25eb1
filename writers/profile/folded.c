#include "writers/export_formats.h"
#include "writers/profile/formats.h"
#include "writers/profile/totals.h"
#include "writers/text/plain.h"

typedef struct {
    tl_byte_array text;
    tl_u64_array ends; // Of each name in `text`.
} name_list;

static bool add_name(tl_output *text, name_list *names, const char *name) {
    tl_write_plain(text, *name ? name : TL_UNKNOWN_FRAME);
    return TL_PUSH(text->arena, &names->ends, tl_output_size(text));
}

// The functions' names and then the labels, free of what separates frames and lines.
static bool list_names(tl_arena *arena, const tl_export *export, name_list *names) {
    tl_output *text = tl_output_to_memory(arena, &names->text);
    if (!text) return false;
    TL_EACH(const tl_export_function, function, &export->functions) add_name(text, names, function->name);
    TL_EACH(const tl_interned, label, &export->profile->labels.entries) add_name(text, names, label->bytes);
    if (!tl_output_close(text)) return false;
    TL_EACH(uint8_t, byte, &names->text) {
        if (*byte == ';') *byte = ':';
    }
    return true;
}

static void write_name(tl_output *out, const name_list *names, size_t index) {
    size_t start = index ? names->ends.items[index - 1] : 0;
    tl_write(out, names->text.items + start, names->ends.items[index] - start);
}

bool tl_write_folded(tl_arena *scratch, tl_output *out, const tl_export *export) {
    name_list names = {0};
    tl_stack_totals totals;
    if (!list_names(scratch, export, &names) ||
        !tl_flame_totals(scratch, export, export->type_frames, &totals))
        return false;
    for (size_t i = 0; i < totals.rows.count && !out->stopped; i++) {
        const tl_stack_total *row = &totals.rows.items[i];
        tl_stack stack = tl_profile_stack(export->profile, row->stack);
        for (uint32_t level = stack.depth; level-- > 0;) {
            write_name(out, &names, export->function_of_frame[stack.frames[level]]);
            if (level || row->label != TL_NONE) tl_write_char(out, ';');
        }
        if (row->label != TL_NONE) write_name(out, &names, export->functions.count + row->label);
        tl_write_char(out, ' ');
        if (export->is_difference) { // Base and new, as flamegraph.pl wants them.
            tl_write_integer(out, row->samples);
            tl_write_char(out, ' ');
        }
        tl_write_integer(out, row->weight + (export->is_difference ? row->samples : 0));
        tl_write_char(out, '\n');
        tl_export_progress(scratch->diag, i, totals.rows.count);
    }
    return tl_ok(scratch->diag);
}

const tl_export_format tl_export_folded = {
    .name = "folded",
    .usual_extension = ".folded",
    .extensions = {".folded", ".collapsed"},
    .before_path = "give ",
    .after_path = " to flamegraph.pl, or drop it on https://www.speedscope.app",
    .has_type_frames = true,
    .shows_differences = true,
    .write_profile = tl_write_folded,
};
