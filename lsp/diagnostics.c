#include "lsp/diagnostics.h"

#include "base/text.h"
#include "lsp/views.h"

enum {
    SEVERITY_WARNING = 2,
    SEVERITY_INFORMATION = 3
};

static const tl_placement *place(tl_lsp_server *server, const char *recorded_path) {
    return tl_place_file(&server->placer, tl_catalogue_symbols(server->catalogue), recorded_path);
}

// A step without a line of its own points at the leak's.
static void write_step(tl_lsp_server *server, tl_json *json, const tl_placed_annotation *leak,
                       const tl_related_step *step) {
    const tl_placement *placement = step->file ? place(server, step->file) : NULL;
    uint32_t line = placement ? tl_place_line(placement, step->line) : TL_NONE;
    if (line == TL_NONE) {
        placement = leak->placement;
        line = leak->line;
    }
    tl_json_begin_object(json, NULL);
    tl_json_begin_object(json, "location");
    tl_json_string(json, "uri", placement->uri);
    tl_lsp_write_range(json, placement, line);
    tl_json_end_object(json);
    tl_json_string(json, "message", step->text);
    tl_json_end_object(json);
}

static void begin_diagnostic(tl_json *json, const tl_placement *placement, uint32_t line, int severity,
                             const char *code, const char *message) {
    tl_json_begin_object(json, NULL);
    tl_lsp_write_range(json, placement, line);
    tl_json_integer(json, "severity", severity);
    tl_json_string(json, "source", "tracelift");
    tl_json_string(json, "code", code);
    tl_json_string(json, "message", message);
}

static void write_leak(tl_lsp_server *server, tl_json *json, const tl_placed_annotation *leak) {
    const tl_annotation *annotation = leak->annotation;
    int severity = annotation->confidence == TL_CONFIDENCE_LOW ? SEVERITY_INFORMATION : SEVERITY_WARNING;
    begin_diagnostic(json, leak->placement, leak->line, severity, "MANAGED_LEAK", annotation->detail);
    tl_json_begin_array(json, "relatedInformation");
    TL_EACH(const tl_related_step, step, &annotation->path) write_step(server, json, leak, step);
    tl_json_end_array(json);
    tl_json_end_object(json);
}

static void write_finding(tl_json *json, const tl_placed_annotation *finding) {
    const tl_annotation *annotation = finding->annotation;
    int severity = annotation->is_problem ? SEVERITY_WARNING : SEVERITY_INFORMATION;
    begin_diagnostic(json, finding->placement, finding->line, severity, annotation->subject,
                     annotation->detail);
    tl_json_end_object(json);
}

// `unplaced` is the file's placement if its figures cannot be shown, and otherwise NULL.
static bool publish(tl_lsp_server *server, tl_arena *arena, const char *uri, const tl_placement *unplaced) {
    tl_placed_array placed;
    tl_lsp_message message;
    if (!tl_place_annotations(server, arena, uri, &placed) ||
        !tl_lsp_begin_notification(arena, &message, "textDocument/publishDiagnostics"))
        return false;
    tl_json_string(&message.json, "uri", uri);
    tl_json_begin_array(&message.json, "diagnostics");
    TL_EACH(const tl_placed_annotation, item, &placed) {
        if (item->annotation->kind == TL_ANNOTATION_LEAK) write_leak(server, &message.json, item);
        if (item->annotation->kind == TL_ANNOTATION_FINDING) write_finding(&message.json, item);
    }
    if (unplaced) {
        begin_diagnostic(
            &message.json, unplaced, 0, SEVERITY_INFORMATION, "SOURCE_EDITED",
            "This file has figures, but the text that was built is not in the recording or in the "
            "workspace, so they cannot be placed. Build and record again.");
        tl_json_end_object(&message.json);
    }
    tl_json_end_array(&message.json);
    tl_lsp_end_notification(server, &message);
    return tl_ok(arena->diag);
}

static bool has_finding(const tl_annotation_array *annotations) {
    TL_EACH(const tl_annotation, annotation, annotations) {
        if (annotation->kind == TL_ANNOTATION_LEAK || annotation->kind == TL_ANNOTATION_FINDING) return true;
    }
    return false;
}

static bool is_among(const tl_string_array *uris, const char *uri) {
    TL_EACH(const char *const, known, uris) {
        if (strcmp(*known, uri) == 0) return true;
    }
    return false;
}

static bool has_open_namesake(const tl_lsp_documents *documents, const char *recorded_path) {
    TL_EACH(const tl_lsp_document, document, &documents->open) {
        if (document->path && tl_same_file_name(document->path, recorded_path)) return true;
    }
    return false;
}

static bool publish_file(tl_lsp_server *server, tl_arena *arena, uint32_t index) {
    const char *recorded_path = tl_interned_string(&server->annotations.files, index);
    bool is_reported = has_finding(&server->annotations.by_file.items[index]);
    if (!is_reported && !has_open_namesake(&server->documents, recorded_path)) return true;
    const tl_placement *placement = place(server, recorded_path);
    if (!placement) return false;
    if (!placement->uri || (!is_reported && placement->matches) ||
        is_among(&server->published_uris, placement->uri))
        return true;
    const char *uri = placement->uri;
    return tl_add_string_once(&server->published_arena, &server->published_uris, uri, strlen(uri)) &&
           publish(server, arena, uri, placement->matches ? NULL : placement);
}

bool tl_publish_diagnostics(tl_lsp_server *server, tl_arena *arena) {
    tl_arena old_arena = server->published_arena;
    tl_string_array old_uris = server->published_uris;
    server->published_arena = tl_arena_new(&server->diag);
    server->published_uris = (tl_string_array){0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < server->annotations.by_file.count; i++)
        ok = publish_file(server, arena, i);
    for (size_t i = 0; ok && i < old_uris.count; i++)
        ok = is_among(&server->published_uris, old_uris.items[i]) ||
             publish(server, arena, old_uris.items[i], NULL);
    tl_arena_free(&old_arena);
    return ok;
}
