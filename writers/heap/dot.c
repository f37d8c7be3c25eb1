#include "writers/heap/dot.h"

#include "base/text.h"

// Graphviz reads escapes and HTML entities even inside quotes.
static void write_label_text(tl_output *out, const char *text) {
    while (text && *text) {
        uint32_t character = tl_utf8_next(&text);
        char bytes[4];
        if (character == '"' || character == '\\') tl_write_char(out, '\\');
        tl_write(out, bytes,
                 tl_utf8_put(bytes, tl_is_control(character) ? TL_REPLACEMENT_CHARACTER : character));
        if (character == '&') tl_write_string(out, "amp;");
    }
}

void tl_write_retention_dot(tl_output *out, const tl_retention *retention, bool complete) {
    tl_write_string(out,
                    "digraph retention {\n  rankdir=LR;\n  node [shape=box, fontname=\"sans-serif\"];\n");
    if (!complete)
        tl_write_string(out, "  label=\"The snapshot is incomplete\";\n");
    else if (retention->truncated)
        tl_write_string(out, "  label=\"Some objects are left out\";\n");
    for (size_t i = 0; i < retention->nodes.count; i++) {
        const tl_retention_node *node = &retention->nodes.items[i];
        tl_print(out, "  n%zu [label=\"", i);
        write_label_text(out, node->depth ? tl_short_type_name(out->arena, node->name) : node->name);
        if (node->depth)
            tl_print(out, "\\n%s%s", complete ? "retains " : "",
                     tl_show_bytes(complete ? node->retained_bytes : node->bytes).text);
        tl_write_string(out, "\", tooltip=\"");
        write_label_text(out, node->name);
        tl_print(out, "\"%s%s];\n", node->depth ? "" : ", shape=ellipse, style=bold",
                 node->is_instance ? ", style=filled, fillcolor=\"#ffd9b3\"" : "");
    }
    TL_EACH(const tl_retention_edge, edge, &retention->edges) {
        tl_print(out, "  n%u -> n%u", edge->from, edge->to);
        if (edge->skipped) tl_print(out, " [style=dashed, label=\"%u more\"]", edge->skipped);
        if (edge->field) {
            tl_write_string(out, " [label=\"");
            write_label_text(out, edge->field->name);
            tl_write_string(out, "\"]");
        }
        tl_write_string(out, ";\n");
    }
    tl_write_string(out, "}\n");
}
