#include "lsp/views.h"

#include "lsp/uri.h"

#include <stdlib.h>

static int compare_placed(const void *left, const void *right) {
    const tl_placed_annotation *a = left, *b = right;
    return a->line != b->line ? TL_COMPARE(a->line, b->line) : TL_COMPARE(a->order, b->order);
}

static bool add_placed(tl_arena *arena, const tl_annotation_array *annotations, const tl_placement *placement,
                       tl_placed_array *placed) {
    TL_EACH(const tl_annotation, annotation, annotations) {
        tl_placed_annotation item = {annotation, placement, tl_place_line(placement, annotation->line),
                                     placed->count};
        if (item.line != TL_NONE && !TL_PUSH(arena, placed, item)) return false;
    }
    return true;
}

bool tl_place_annotations(tl_lsp_server *server, tl_arena *arena, const char *uri, tl_placed_array *placed) {
    const tl_annotations *annotations = &server->annotations;
    const char *path = tl_path_of_uri(arena, uri);
    *placed = (tl_placed_array){0};
    for (uint32_t i = 0; path && i < annotations->by_file.count; i++) {
        const char *recorded = tl_interned_string(&annotations->files, i);
        if (!tl_same_file_name(recorded, path)) continue;
        const tl_placement *placement =
            tl_place_file(&server->placer, tl_catalogue_symbols(server->catalogue), recorded);
        const char *placed_path = placement ? tl_path_of_uri(arena, placement->uri) : NULL;
        if (placed_path && strcmp(placed_path, path) == 0)
            add_placed(arena, &annotations->by_file.items[i], placement, placed);
    }
    TL_SORT(placed, compare_placed);
    return tl_ok(arena->diag);
}

static bool place_document(const tl_lsp_call *call, tl_placed_array *placed) {
    const char *uri = tl_lsp_text(call, call->params, "textDocument.uri");
    return uri && tl_place_annotations(call->server, call->arena, uri, placed);
}

static void write_hint(tl_json *json, const tl_placed_annotation *heat) {
    tl_lsp_position end = {heat->line, tl_utf16_length(heat->placement->lines.items[heat->line])};
    tl_json_begin_object(json, NULL);
    tl_lsp_write_position(json, "position", end);
    tl_json_string(json, "label", heat->annotation->label);
    tl_json_bool(json, "paddingLeft", true);
    tl_json_end_object(json);
}

bool tl_lsp_inlay_hints(const tl_lsp_call *call) {
    tl_placed_array placed;
    tl_lsp_position start, end;
    if (!place_document(call, &placed) || !tl_lsp_position_at(call, call->params, "range.start", &start) ||
        !tl_lsp_position_at(call, call->params, "range.end", &end))
        return false;
    tl_json_begin_array(call->json, "result");
    TL_EACH(const tl_placed_annotation, item, &placed) {
        bool is_main_heat = item->annotation->kind == TL_ANNOTATION_HEAT && item->annotation->is_main;
        if (is_main_heat && item->line >= start.line && item->line <= end.line) write_hint(call->json, item);
    }
    tl_json_end_array(call->json);
    return true;
}

static void write_lens(tl_json *json, const tl_placed_annotation *function) {
    tl_json_begin_object(json, NULL);
    tl_lsp_write_range(json, function->placement, function->line);
    tl_json_begin_object(json, "command");
    tl_json_string(json, "title", function->annotation->label);
    tl_json_string(json, "command", "");
    tl_json_end_object(json);
    tl_json_end_object(json);
}

bool tl_lsp_code_lenses(const tl_lsp_call *call) {
    tl_placed_array placed;
    if (!place_document(call, &placed)) return false;
    tl_json_begin_array(call->json, "result");
    TL_EACH(const tl_placed_annotation, item, &placed) {
        if (item->annotation->kind == TL_ANNOTATION_FUNCTION) write_lens(call->json, item);
    }
    tl_json_end_array(call->json);
    return true;
}

// A line's heat knows which of the functions there is the hottest, so it goes before a function's first line.
static const tl_placed_annotation *find_function_on(const tl_placed_array *placed, uint32_t line) {
    const tl_placed_annotation *found = NULL;
    TL_EACH(const tl_placed_annotation, item, placed) {
        if (item->line != line || !item->annotation->detail) continue;
        if (item->annotation->kind == TL_ANNOTATION_HEAT) return item;
        if (item->annotation->kind == TL_ANNOTATION_FUNCTION && !found) found = item;
    }
    return found;
}

bool tl_lsp_hover(const tl_lsp_call *call) {
    tl_placed_array placed;
    tl_lsp_position position;
    if (!place_document(call, &placed) || !tl_lsp_position_at(call, call->params, "position", &position))
        return false;
    const tl_placed_annotation *function = find_function_on(&placed, position.line);
    if (!function) {
        tl_json_null(call->json, "result");
        return true;
    }
    tl_json_begin_object(call->json, "result");
    tl_json_begin_object(call->json, "contents");
    tl_json_string(call->json, "kind", "markdown");
    tl_json_string(call->json, "value", function->annotation->detail);
    tl_json_end_object(call->json);
    tl_json_end_object(call->json);
    return true;
}

static void write_mark(tl_json *json, const tl_placed_annotation *item) {
    const tl_annotation *annotation = item->annotation;
    tl_json_begin_object(json, NULL);
    tl_json_integer(json, "line", item->line);
    tl_json_string(json, annotation->kind == TL_ANNOTATION_HEAT ? "metric" : "type", annotation->subject);
    if (annotation->kind == TL_ANNOTATION_HEAT) {
        tl_json_number(json, "share", annotation->share);
        tl_json_integer(json, "level", tl_heat_level(annotation->share));
    }
    if (annotation->kind == TL_ANNOTATION_LEAK)
        tl_json_string(json, "confidence", tl_confidence_name(annotation->confidence));
    tl_json_string(json, "text", annotation->label);
    tl_json_end_object(json);
}

static void write_marks(tl_json *json, const char *key, const tl_placed_array *placed,
                        tl_annotation_kind kind) {
    tl_json_begin_array(json, key);
    TL_EACH(const tl_placed_annotation, item, placed) {
        if (item->annotation->kind == kind) write_mark(json, item);
    }
    tl_json_end_array(json);
}

bool tl_lsp_marks(const tl_lsp_call *call) {
    tl_placed_array placed;
    if (!place_document(call, &placed)) return false;
    tl_json_begin_object(call->json, "result");
    write_marks(call->json, "heat", &placed, TL_ANNOTATION_HEAT);
    write_marks(call->json, "types", &placed, TL_ANNOTATION_TYPE);
    write_marks(call->json, "badges", &placed, TL_ANNOTATION_LEAK);
    tl_json_end_object(call->json);
    return true;
}

// Without a working copy, any file with the built text will do for reading.
static const char *uri_of_built_copy(tl_arena *arena, tl_symbol_store *symbols, const char *recorded_path) {
    const tl_source *source = tl_find_source(symbols, recorded_path);
    char *path = source && source->local_path ? tl_os_real_path(source->local_path) : NULL;
    const char *uri = path ? tl_uri_of_path(arena, path) : NULL;
    free(path);
    return uri;
}

static bool find_file(const tl_lsp_call *call, const char *recorded_path, tl_placement *found) {
    *found = (tl_placement){0};
    if (!call->server->catalogue) return true;
    tl_symbol_store *symbols = tl_catalogue_symbols(call->server->catalogue);
    const tl_placement *placement = tl_place_file(&call->server->placer, symbols, recorded_path);
    if (!placement) return false;
    *found = *placement;
    if (!found->uri) found->uri = uri_of_built_copy(call->arena, symbols, recorded_path);
    return tl_ok(call->arena->diag);
}

bool tl_lsp_locate(const tl_lsp_call *call) {
    const char *file = tl_lsp_text(call, call->params, "file");
    json_int_t line = json_integer_value(tl_lsp_value(call->params, "line"));
    tl_placement placement;
    if (!file || !find_file(call, file, &placement)) return false;
    if (!placement.uri) {
        tl_json_null(call->json, "result");
        return true;
    }
    tl_json_begin_object(call->json, "result");
    tl_json_string(call->json, "uri", placement.uri);
    tl_lsp_write_range(call->json, &placement,
                       tl_place_line_roughly(&placement, line > 0 && line <= INT32_MAX ? (uint32_t)line : 0));
    tl_json_end_object(call->json);
    return true;
}
