#include "analyzer/anchors/anchors.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

tl_source_line tl_line_of_point(const tl_symbols *symbols, const tl_sequence_point *point) {
    return point
               ? (tl_source_line){symbols->documents.items[point->document].path, point->line, point->column}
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
        tl_building_site site = {tl_line_of_point(module->symbols, point), built->new_case,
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
    MEMBERS_ONLY,
    INVOKE_ONLY
} method_choice;

// A type may be spread over files. Its home is the one named after it, and not one that a generator wrote.
static int rank_document(const tl_document *document, const char *type_name) {
    const char *name = tl_base_name(document->path);
    size_t length = strcspn(type_name, "`");
    if (tl_ends_with(name, ".g.cs") || tl_ends_with_any_case(name, ".designer.cs")) return 0;
    return strncmp(name, type_name, length) == 0 && name + length == strrchr(name, '.') ? 2 : 1;
}

// Neither a constructor nor a function that an F# class binds with `let`.
static bool is_member(const tl_assembly *assembly, uint32_t method) {
    const char *name = assembly->method_names.items[method];
    return name[0] != '.' && (!assembly->is_generated[method] || tl_starts_with(name, "get_"));
}

static const tl_sequence_point *first_point_in(const tl_own_module *module, const tl_type_definition *type,
                                               method_choice choice) {
    const tl_document *documents = module->symbols->documents.items;
    const tl_sequence_point *first = NULL;
    for (uint32_t method = type->first_method; method < type->first_method + type->method_count; method++) {
        const char *name = module->assembly->method_names.items[method];
        if ((choice == MEMBERS_ONLY && !is_member(module->assembly, method)) ||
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

// The lines of a C# async method or iterator belong to a state machine, which is nested in its type.
static const tl_sequence_point *first_point_in_state_machines(const tl_own_module *module, uint32_t type) {
    const tl_sequence_point *first = NULL;
    TL_EACH(const tl_type_definition, nested, &module->assembly->types) {
        if (nested->enclosing != type || nested->name[0] != '<') continue;
        const tl_sequence_point *point = first_point_in(module, nested, ANY_METHOD);
        if (point && (!first || (point->document == first->document && point->line < first->line)))
            first = point;
    }
    return first;
}

uint32_t tl_line_in_name(const char *type_name) {
    const char *at = strrchr(type_name, '@');
    unsigned long line = at && isdigit((unsigned char)at[1]) ? strtoul(at + 1, NULL, 10) : 0;
    return line < INT32_MAX ? (uint32_t)line : 0;
}

tl_anchor_kind tl_anchor_of(const tl_own_module *module, uint32_t type, tl_source_line *line) {
    const tl_type_definition *definition = &module->assembly->types.items[type];
    *line = (tl_source_line){0};
    if (definition->shape != TL_SHAPE_CLASS) {
        bool is_empty_case = definition->shape == TL_SHAPE_FSHARP_CASE && !definition->has_fields;
        return definition->is_struct || is_empty_case ? TL_ANCHOR_NEVER : TL_ANCHOR_WHERE_BUILT;
    }
    const tl_sequence_point *first = first_point_in(module, definition, ANY_METHOD), *member = NULL;
    if (!first && !(first = first_point_in_state_machines(module, type))) return TL_ANCHOR_WHERE_BUILT;
    *line = tl_line_of_point(module->symbols, first);
    tl_language language = module->symbols->documents.items[first->document].language;
    if (language != TL_LANGUAGE_FSHARP)
        return language == TL_LANGUAGE_CSHARP ? TL_ANCHOR_ABOVE : TL_ANCHOR_AT_MEMBER;
    uint32_t written = tl_line_in_name(definition->name);
    if (written) member = first_point_in(module, definition, INVOKE_ONLY);
    if (!member) member = first_point_in(module, definition, MEMBERS_ONLY);
    if (!member) return TL_ANCHOR_WHERE_BUILT;
    *line = tl_line_of_point(module->symbols, member);
    if (written)
        line->line = TL_MIN(line->line, written); // Its first statement may be some lines further on.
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

// Whether the line can stand between the head of a body and its first statement.
static bool is_filler(const char *code) {
    code += strspn(code, " \t{");
    if (tl_starts_with(code, "try")) code += strlen("try") + strspn(code + strlen("try"), " \t{");
    if (!*code || strchr("/*#", *code)) return true;
    return strchr(code, ';') && !strpbrk(code, "=("); // It declares a variable.
}

static uint32_t find_head_of_body(const tl_source *source, tl_source_line first) {
    if (strspn(source->lines.items[first.line - 1], " \t{") + 1 < first.column) return first.line;
    for (uint32_t above = first.line - 1; above; above--)
        if (!is_filler(source->lines.items[above - 1])) return above;
    return first.line;
}

uint32_t tl_find_declaration(const tl_source *source, const char *type_name, tl_source_line first) {
    if (source->status != TL_SOURCE_VERIFIED || first.line > source->lines.count) return first.line;
    if (type_name[0] == '<') {
        // A `file class Cart` is named "<Shop>F1A2B__Cart". The other names are the compiler's own types.
        const char *file_id = strstr(type_name, ">F"), *name = file_id ? strstr(file_id, "__") : NULL;
        if (!name) return find_head_of_body(source, first);
        type_name = name + strlen("__");
    }
    for (uint32_t above = first.line; above; above--)
        if (declares(source->lines.items[above - 1], type_name, strcspn(type_name, "`"))) return above;
    return first.line;
}
