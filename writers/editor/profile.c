#include "writers/results/profile.h"
#include "base/text.h"
#include "writers/editor/annotations.h"

enum {
    MOST_CALLS_SHOWN = 5
};

typedef struct {
    tl_arena *arena;
    const tl_profile_figures *figures;
    const char **names;
} function_describer;

// A name from a capture must stay text, so every mark of Markdown's is escaped.
static void add_escaped(tl_arena *arena, tl_text *text, const char *name) {
    for (; *name; name++) {
        if (strchr("\\`*_[]<>()#|~&!:@", *name)) tl_text_add_string(arena, text, "\\");
        tl_text_add(arena, text, (unsigned char)*name < ' ' ? " " : name, 1);
    }
}

static void add_calls(const function_describer *self, tl_text *text, uint32_t function, bool callers) {
    const tl_profile_figures *figures = self->figures;
    size_t shown = 0;
    TL_EACH(const tl_call_total, call, &figures->calls) {
        if ((callers ? call->callee : call->caller) != function) continue;
        if (!shown) tl_text_add_string(self->arena, text, callers ? "\nCalled by\n\n" : "\nCalls\n\n");
        if (shown++ == MOST_CALLS_SHOWN) {
            tl_text_add_string(self->arena, text, "- …\n");
            break;
        }
        tl_text_add_string(self->arena, text, "- ");
        tl_text_add_string(self->arena, text, tl_show_weight(figures->profile, call->weight).text);
        tl_text_add_string(self->arena, text, " ");
        add_escaped(self->arena, text, self->names[callers ? call->caller : call->callee]);
        tl_text_add_string(self->arena, text, "\n");
    }
}

static const char *show_figures(const function_describer *self, const tl_total *row) {
    const tl_profile *profile = self->figures->profile;
    tl_amount whole = self->figures->functions.whole;
    return tl_format(self->arena, "%s %s (%s), self %s (%s)", tl_metric_describe(profile->metric)->title,
                     tl_show_percent(tl_share(profile, row->total, whole)).text,
                     tl_show_weight(profile, row->total.weight).text,
                     tl_show_percent(tl_share(profile, row->self, whole)).text,
                     tl_show_weight(profile, row->self.weight).text);
}

static const char *describe_function(const function_describer *self, const tl_total *row,
                                     const char *figures) {
    tl_text text = {0};
    tl_text_add_string(self->arena, &text, "**");
    add_escaped(self->arena, &text, self->names[row->id]);
    tl_text_add_string(self->arena, &text, "**\n\n");
    tl_text_add_string(self->arena, &text, figures);
    tl_text_add_string(self->arena, &text, "\n");
    add_calls(self, &text, row->id, true);
    add_calls(self, &text, row->id, false);
    return tl_text_string(&text);
}

// Fills `details`, which is by function.
static bool annotate_functions(tl_annotations *annotations, const tl_profile_figures *figures,
                               const char **details) {
    const tl_profile *profile = figures->profile;
    function_describer self = {annotations->arena, figures,
                               tl_profile_display_names(profile->arena, profile)};
    if (!self.names) return false;
    TL_EACH(const tl_total, row, &figures->functions.rows) {
        const tl_function *function = &profile->functions.items[row->id];
        if (!function->file || !function->line || function->in_library) continue;
        const char *label = show_figures(&self, row);
        if (!label) return false;
        details[row->id] = describe_function(&self, row, label);
        tl_annotation annotation = {TL_ANNOTATION_FUNCTION, function->line, label, details[row->id],
                                    .share = tl_share(profile, row->total, figures->functions.whole)};
        if (!tl_annotate(annotations, function->file, annotation)) return false;
    }
    return true;
}

static tl_annotation heat_of(tl_arena *arena, const tl_profile_figures *figures, const tl_line_total *row) {
    const tl_profile *profile = figures->profile;
    double share = tl_share(profile, row->total, figures->lines->whole);
    // A share of the allocations would be mistaken for one of the time beside it.
    tl_shown amount =
        profile->metric == TL_METRIC_ALLOC ? tl_show_bytes(row->total.weight) : tl_show_percent(share);
    return (tl_annotation){TL_ANNOTATION_HEAT,
                           row->line,
                           tl_format(arena, "%s%s", row->approximate ? "≈" : "", amount.text),
                           .subject = tl_metric_describe(profile->metric)->name,
                           .share = share,
                           .is_main = figures->is_main};
}

bool tl_annotate_profile(tl_annotations *annotations, const tl_profile_figures *figures) {
    const tl_profile *profile = figures->profile;
    const char **details = TL_NEW(profile->arena, const char *, profile->functions.count);
    if (!details || (figures->is_main && !annotate_functions(annotations, figures, details))) return false;
    TL_EACH(const tl_line_total, row, &figures->lines->rows) {
        tl_annotation heat = heat_of(annotations->arena, figures, row);
        heat.detail = details[row->function];
        if (!tl_annotate(annotations, row->file, heat)) return false;
    }
    return true;
}
