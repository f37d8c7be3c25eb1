#include "writers/html/page.h"

#include "base/text.h"
#include "model/heap.h"
#include "tracelift_version.h"
#include "writers/html/assets.h"
#include "writers/html/markup.h"
#include "writers/html/names.h"

static const char icon[] =
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 18 18'%3E"
    "%3Cpath fill='%23e8702a' d='M0 13h18v4H0zM0 7h13v4H0zM3 1h6v4H3z'/%3E%3C/svg%3E";

tl_page tl_page_begin(tl_arena *arena, tl_output *out, const char *title) {
    tl_print(out,
             "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<link rel=\"icon\" href=\"%s\">\n<title>",
             tl_page_policy, icon);
    tl_write_markup_text(out, title);
    tl_write_string(out, " · tracelift</title>\n<style>");
    tl_write_string(out, tl_page_style);
    tl_write_string(out,
                    "</style>\n</head>\n<body>\n"
                    "<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>\n"
                    "<script id=\"data\" type=\"application/json\">");
    tl_page page = {.arena = arena, .json = {.out = out}, .functions = tl_profile_new(arena, TL_METRIC_CPU)};
    tl_json_begin_object(&page.json, NULL);
    tl_json_string(&page.json, "version", TL_VERSION);
    tl_json_string(&page.json, "title", title);
    return page;
}

uint32_t tl_page_function(tl_page *page, const tl_profile *profile, const tl_function *function) {
    uint32_t index = tl_profile_add_function(&page->functions, *function);
    if (index != page->styles.count) return index;
    tl_page_function_style style = {tl_short_function_name(page->arena, profile, function),
                                    tl_shown_category(function)};
    return style.short_name && TL_PUSH(page->arena, &page->styles, style) ? index : TL_NONE;
}

uint32_t tl_page_pruned_function(tl_page *page, bool hides_own_code) {
    tl_function pruned = {.name = "[pruned]", .module = "", .signature = hides_own_code ? "own" : ""};
    uint32_t index = tl_page_function(page, &page->functions, &pruned);
    if (index != TL_NONE && hides_own_code) page->styles.items[index].category = TL_CATEGORY_OWN;
    return index;
}

void tl_page_place(tl_page *page, const char *file, uint32_t line) {
    if (file) tl_intern_string(page->arena, &page->files, file);
    tl_json_string(&page->json, "file", file);
    if (file && line)
        tl_json_integer(&page->json, "line", line);
    else
        tl_json_null(&page->json, "line");
}

void tl_page_type_name(tl_page *page, const char *name) {
    tl_json_string(&page->json, "name", name);
    tl_json_string(&page->json, "short_name", tl_short_type_name(page->arena, name));
}

void tl_page_unit(tl_page *page, tl_cell_kind kind) {
    tl_json_string(&page->json, "unit",
                   kind == TL_CELL_DURATION ? "ns"
                   : kind == TL_CELL_BYTES  ? "bytes"
                                            : "count");
}

// Only then does JavaScript count its length as C does.
static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80) text++;
    return !*text;
}

// Functions are most of a page, so members that say nothing are left out, and a short name that ends the
// display name is given by its length.
static void write_function(tl_page *page, const tl_function *function, const tl_page_function_style *style) {
    tl_json *json = &page->json;
    tl_json_begin_object(json, NULL);
    tl_json_string(json, "name", function->name);
    if (strcmp(function->display, function->name) != 0) tl_json_string(json, "display", function->display);
    if (is_ascii(style->short_name) && tl_ends_with(function->display, style->short_name))
        tl_json_unsigned(json, "short_name", strlen(style->short_name));
    else
        tl_json_string(json, "short_name", style->short_name);
    if (*function->module) tl_json_string(json, "module", function->module);
    if (*function->signature) tl_json_string(json, "signature", function->signature);
    if (function->file) tl_page_place(page, function->file, function->line);
    tl_json_string(json, "category", tl_category_name(style->category));
    tl_json_end_object(json);
}

static void write_functions(tl_page *page) {
    tl_json_begin_array(&page->json, "functions");
    for (size_t i = 0; i < page->styles.count; i++)
        write_function(page, &page->functions.functions.items[i], &page->styles.items[i]);
    tl_json_end_array(&page->json);
}

bool tl_page_end(tl_page *page) {
    tl_output *out = page->json.out;
    write_functions(page);
    tl_json_warnings(&page->json, page->arena->diag);
    tl_json_end_object(&page->json);
    tl_write_string(out, "</script>\n<script type=\"module\">");
    tl_write_string(out, tl_page_script);
    tl_write_string(out, "</script>\n</body>\n</html>\n");
    return tl_ok(page->arena->diag);
}
