#include "analyzer/anchors/anchors.h"

#include "base/text.h"

#include <ctype.h>

static tl_source_line line_of(const tl_symbols *symbols, const tl_sequence_point *point) {
    return point ? (tl_source_line){symbols->documents.items[point->document].path, point->line}
                 : (tl_source_line){0};
}

const tl_own_module *tl_find_own_module(const tl_own_program *program, const char *name) {
    TL_EACH(const tl_own_module, module, &program->modules) {
        if (strcmp(module->name, name) == 0) return module;
    }
    return NULL;
}

static const char *site_key(tl_arena *arena, const char *assembly, const char *type) {
    return type ? tl_format(arena, "%s!%s", assembly, type) : NULL;
}

bool tl_add_building_sites(tl_arena *arena, const tl_own_module *module, tl_building_sites *sites) {
    TL_EACH(const tl_construction, built, &module->assembly->constructions) {
        const tl_sequence_point *point =
            tl_point_at(tl_points_of(module->symbols, built->method), built->il_offset);
        if (!point) continue;
        const char *key = site_key(arena, built->assembly ? built->assembly : module->name, built->type);
        uint32_t type = key ? tl_intern_string(arena, &sites->types, key) : TL_NONE;
        if (type == TL_NONE ||
            (type == sites->first_sites.count && !TL_PUSH(arena, &sites->first_sites, TL_NONE)))
            return false;
        tl_building_site site = {line_of(module->symbols, point), built->new_case,
                                 sites->first_sites.items[type]};
        if (!TL_PUSH(arena, &sites->sites, site)) return false;
        sites->first_sites.items[type] = (uint32_t)sites->sites.count - 1;
    }
    return true;
}

// The class for the case, or the union itself where a case has none.
static uint32_t class_of_case(const tl_assembly *assembly, uint32_t union_type, const char *name) {
    for (uint32_t i = 0; i < assembly->types.count; i++) {
        const tl_type_definition *type = &assembly->types.items[i];
        if (type->enclosing == union_type && type->shape == TL_SHAPE_FSHARP_CASE &&
            strcmp(type->name, name) == 0)
            return i;
    }
    return union_type;
}

// Appends the lines that build `type` by calling a method of `owner`.
static bool add_lines(tl_arena *arena, const tl_building_sites *sites, const tl_own_module *module,
                      uint32_t owner, uint32_t type, tl_source_line_array *lines) {
    const tl_assembly *assembly = module->assembly;
    const char *key = site_key(arena, module->name, tl_full_type_name(arena, assembly, owner));
    uint32_t known = key ? tl_intern_find(&sites->types, key, strlen(key)) : TL_NONE;
    if (known == TL_NONE) return key != NULL;
    bool is_union = assembly->types.items[owner].shape == TL_SHAPE_FSHARP_UNION;
    for (uint32_t i = sites->first_sites.items[known]; i != TL_NONE; i = sites->sites.items[i].next) {
        const tl_building_site *site = &sites->sites.items[i];
        uint32_t built = !site->new_case ? owner
                         : is_union      ? class_of_case(assembly, owner, site->new_case)
                                         : TL_NONE;
        if (built == type && !TL_PUSH(arena, lines, site->at)) return false;
    }
    return true;
}

static int compare_lines(const void *left, const void *right) {
    const tl_source_line *a = left, *b = right;
    return a->line != b->line ? TL_COMPARE(a->line, b->line) : strcmp(a->file, b->file);
}

bool tl_lines_that_build(tl_arena *arena, const tl_building_sites *sites, const tl_own_module *module,
                         uint32_t type, tl_source_line_array *lines) {
    const tl_type_definition *definition = &module->assembly->types.items[type];
    *lines = (tl_source_line_array){0};
    if (!add_lines(arena, sites, module, type, type, lines) ||
        (definition->shape == TL_SHAPE_FSHARP_CASE &&
         !add_lines(arena, sites, module, definition->enclosing, type, lines)))
        return false;
    TL_SORT(lines, compare_lines);
    size_t kept = 0;
    TL_EACH(const tl_source_line, line, lines) {
        if (!kept || compare_lines(line, &lines->items[kept - 1]) != 0) lines->items[kept++] = *line;
    }
    lines->count = kept;
    return true;
}

typedef enum {
    ANY_METHOD,
    NO_CONSTRUCTOR,
    INVOKE_ONLY
} method_choice;

// A type may be spread over files. Its home is the one named after it, and not one that a generator wrote.
static int rank_document(const tl_document *document, const char *type_name) {
    const char *name = tl_base_name(document->path);
    size_t length = strcspn(type_name, "`");
    if (tl_ends_with(name, ".g.cs") || tl_ends_with_any_case(name, ".designer.cs")) return 0;
    return strncmp(name, type_name, length) == 0 && name + length == strrchr(name, '.') ? 2 : 1;
}

static const tl_sequence_point *first_point_in(const tl_own_module *module, const tl_type_definition *type,
                                               method_choice choice) {
    const tl_document *documents = module->symbols->documents.items;
    const tl_sequence_point *first = NULL;
    for (uint32_t method = type->first_method; method < type->first_method + type->method_count; method++) {
        const char *name = module->assembly->method_names.items[method];
        if ((choice == NO_CONSTRUCTOR && name[0] == '.') ||
            (choice == INVOKE_ONLY && strcmp(name, "Invoke") != 0))
            continue;
        const tl_sequence_point *point = tl_first_point(tl_points_of(module->symbols, method));
        if (point && (!first || (point->document == first->document
                                     ? point->line < first->line
                                     : rank_document(&documents[point->document], type->name) >
                                           rank_document(&documents[first->document], type->name))))
            first = point;
    }
    return first;
}

tl_anchor_kind tl_anchor_of(const tl_own_module *module, uint32_t type, tl_source_line *line) {
    const tl_type_definition *definition = &module->assembly->types.items[type];
    *line = (tl_source_line){0};
    if (definition->shape != TL_SHAPE_CLASS) {
        bool is_empty_case = definition->shape == TL_SHAPE_FSHARP_CASE && !definition->has_fields;
        return definition->is_struct || is_empty_case ? TL_ANCHOR_NEVER : TL_ANCHOR_WHERE_BUILT;
    }
    const tl_sequence_point *first = first_point_in(module, definition, ANY_METHOD), *member = NULL;
    if (!first) return TL_ANCHOR_WHERE_BUILT;
    *line = line_of(module->symbols, first);
    bool is_closure = definition->name[0] == '<' || strchr(definition->name, '@');
    tl_language language = module->symbols->documents.items[first->document].language;
    if (!is_closure && language != TL_LANGUAGE_FSHARP)
        return language == TL_LANGUAGE_CSHARP ? TL_ANCHOR_ABOVE : TL_ANCHOR_AT_MEMBER;
    if (is_closure) member = first_point_in(module, definition, INVOKE_ONLY);
    if (!member) member = first_point_in(module, definition, NO_CONSTRUCTOR);
    if (!member) return TL_ANCHOR_WHERE_BUILT;
    *line = line_of(module->symbols, member);
    return TL_ANCHOR_AT_MEMBER;
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

static bool is_type_keyword(const char *word, size_t length) {
    static const char *const keywords[] = {"class", "struct", "record"};
    for (size_t i = 0; i < TL_COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == length && memcmp(word, keywords[i], length) == 0) return true;
    return false;
}

static bool declares(const char *code, const char *name, size_t name_length) {
    code += strspn(code, " \t");
    if (*code == '*') return false; // Inside a block comment.
    for (bool after_keyword = false; *code && !tl_starts_with(code, "//") && !tl_starts_with(code, "/*");) {
        size_t length = 0;
        while (is_word_character(code[length])) length++;
        if (after_keyword && length == name_length && memcmp(code, name, length) == 0) return true;
        if (!strchr(" \t@", *code)) after_keyword = is_type_keyword(code, length);
        if (*code == '"') length = 1 + strcspn(code + 1, "\"") + (strchr(code + 1, '"') != NULL);
        code += length ? length : 1;
    }
    return false;
}

uint32_t tl_find_declaration(const tl_source *source, const char *type_name, uint32_t line) {
    if (source->status != TL_SOURCE_VERIFIED || line > source->lines.count) return line;
    for (uint32_t above = line; above; above--)
        if (declares(source->lines.items[above - 1], type_name, strcspn(type_name, "`"))) return above;
    return line;
}
