#include "writers/html/flame_svg.h"

#include "base/text.h"
#include "writers/export_formats.h"
#include "writers/html/assets.h"
#include "writers/html/flame_tree.h"
#include "writers/html/markup.h"
#include "writers/html/names.h"
#include "writers/text/table.h"

// standalone/flame.js lays frames out by the same figures.
enum {
    PICTURE_WIDTH = 1200,
    MARGIN = 16,
    GRAPH_WIDTH = PICTURE_WIDTH - 2 * MARGIN,
    TOP = 64,
    BOTTOM = 40,
    ROW_HEIGHT = 20,
    LABEL_INSET = 5,
    CHARACTER_WIDTH = 7,
    MOST_FRAMES = 12000,
    TONES = 4,
};

typedef struct {
    tl_output *out;
    tl_arena *arena;
    const tl_profile *profile;
    const char *program;
    tl_flame_tree tree;
    int64_t total;
    tl_text label;
} picture;

static tl_shown show_weight(const picture *self, int64_t weight) {
    tl_column column = {.kind = tl_metric_describe(self->profile->metric)->kind};
    return tl_show_cell(&column, &(tl_cell){.integer = weight});
}

static double share_of(const picture *self, int64_t weight) {
    return self->total > 0 ? (double)weight / (double)self->total : 0;
}

static void write_label(picture *self, const char *name, double width) {
    double room = (width - 2 * LABEL_INSET) / CHARACTER_WIDTH;
    if (room < 3) return;
    const char *end = name + strlen(name);
    bool is_cut = (double)tl_text_width(name) > room;
    if (is_cut) {
        size_t used = 1;
        for (const char *next = name; (double)used <= room; used += tl_character_width(tl_utf8_next(&next)))
            end = next;
    }
    self->label.count = 0;
    if (!tl_text_add(self->arena, &self->label, name, (size_t)(end - name))) return;
    tl_write_markup_text(self->out, tl_text_string(&self->label));
    if (is_cut) tl_write_string(self->out, "…");
}

static const char *class_of(const picture *self, const tl_flame_node *node, const tl_function *function) {
    bool is_root_label = self->profile->metric == TL_METRIC_RETAINED && node->depth == 1;
    if (!node->depth || is_root_label || function->name[0] == '[') return "plain";
    tl_category category = tl_shown_category(function);
    return tl_category_is_managed(category) ? tl_category_name(category) : "framework";
}

static bool write_frame(picture *self, const tl_flame_node *node, int64_t offset) {
    static const tl_function root = {.name = "All", .module = "", .signature = ""};
    const tl_function *function = node->depth ? &self->profile->functions.items[node->function] : &root;
    const char *label = tl_short_function_name(self->arena, self->profile, function);
    if (!label) return false;
    const char *kind = class_of(self, node, function);
    tl_output *out = self->out;
    double left = share_of(self, offset), share = node->depth ? share_of(self, node->weight) : 1;
    double x = MARGIN + left * GRAPH_WIDTH, width = share * GRAPH_WIDTH;
    size_t y = TOP + (size_t)node->depth * ROW_HEIGHT;
    tl_print(out, "<g class=\"%s t%zu\" data-at=\"%.9f %.9f %u\" data-label=\"", kind,
             strlen(function->name) % TONES, left, share, node->depth);
    tl_write_markup_text(out, label);
    tl_write_string(out, "\"><title>");
    tl_write_markup_text(out, function->name);
    tl_print(out, " (%s, ", show_weight(self, node->weight).text);
    tl_write_markup_text(out, tl_show_percent(share).text); // It may be "<0.1%".
    tl_write_string(out, tl_is_mostly_inlined(node) ? ", inlined)</title>" : ")</title>");
    tl_print(out,
             "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" rx=\"2\"/><text x=\"%.2f\" y=\"%zu\">",
             x, y, width, ROW_HEIGHT, x + LABEL_INSET, y + 14);
    write_label(self, label, width);
    tl_write_string(out, "</text></g>\n");
    return true;
}

static bool write_frames(picture *self) {
    // Per node, where its next child begins.
    int64_t *offsets = TL_NEW(self->arena, int64_t, self->tree.nodes.count);
    if (!offsets) return false;
    for (size_t i = 0; i < self->tree.nodes.count; i++) {
        const tl_flame_node *node = &self->tree.nodes.items[i];
        if (i) {
            offsets[i] = offsets[node->parent];
            offsets[node->parent] += node->weight;
        }
        if (!write_frame(self, node, offsets[i])) return false;
    }
    return true;
}

static void write_heading(const picture *self, size_t height) {
    const tl_profile *profile = self->profile;
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    tl_output *out = self->out;
    tl_print(out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
             "class=\"%s\" viewBox=\"0 0 %d %zu\" width=\"%d\" height=\"%zu\">\n<style><![CDATA[",
             metric->name, PICTURE_WIDTH, height, PICTURE_WIDTH, height);
    tl_write_string(out, tl_flame_style);
    tl_write_string(out, "]]></style>\n<rect id=\"page\" width=\"100%\" height=\"100%\"/>\n");
    tl_print(out,
             "<text id=\"heading\" x=\"%d\" y=\"30\">%s: %s</text>\n<text class=\"quiet\" x=\"%d\" y=\"50\">",
             MARGIN, metric->title, show_weight(self, self->total).text, MARGIN);
    tl_write_markup_text(out, self->program);
    tl_write_string(out, "</text>\n");
}

static void write_footing(const picture *self, const int64_t *weights, size_t height) {
    int64_t pruned = tl_pruned_weight(self->profile, &self->tree, weights);
    tl_print(self->out, "<text id=\"status\" class=\"quiet\" x=\"%d\" y=\"%zu\">", MARGIN, height - 16);
    if (pruned) {
        tl_write_string(self->out, "The narrowest frames are left out. They end the stacks of ");
        tl_write_markup_text(self->out, tl_show_percent(share_of(self, pruned)).text);
        tl_write_string(self->out, " of the total.");
    }
    tl_write_string(self->out, "</text>\n<script><![CDATA[");
    tl_write_string(self->out, tl_flame_script);
    tl_write_string(self->out, "]]></script>\n</svg>\n");
}

static bool write_picture(picture *self) {
    const int64_t *weights = tl_flame_weights(self->arena, self->profile);
    tl_flame_stacks sorted;
    if (!weights || !tl_sort_flame_stacks(self->arena, self->profile, weights, &sorted) ||
        !tl_build_flame_tree(self->arena, &sorted, MOST_FRAMES, &self->tree))
        return false;
    self->total = self->tree.nodes.items[0].weight;
    size_t height = TOP + ((size_t)TL_LAST(&self->tree.nodes).depth + 1) * ROW_HEIGHT + BOTTOM;
    write_heading(self, height);
    if (!write_frames(self)) return false;
    write_footing(self, weights, height);
    return tl_ok(self->arena->diag);
}

bool tl_write_flame_svg(tl_arena *scratch, tl_output *out, const tl_export *export) {
    return write_picture(
        &(picture){.out = out, .arena = scratch, .profile = export->profile, .program = export->program});
}

const tl_export_format tl_export_svg = {
    .name = "svg",
    .usual_extension = ".svg",
    .extensions = {".svg"},
    .before_path = "drop ",
    .after_path = " on a browser",
    .write_profile = tl_write_flame_svg,
};
