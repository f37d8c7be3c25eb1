#include "analyzer/heap/retention.h"
#include "analyzer/pattern.h"
#include "base/text.h"

enum {
    MOST_CANDIDATES_NAMED = 5
};

static const char *type_of_keyword(const char *word, size_t length) {
    static const char *const keywords[][2] = {
        {"bool", "Boolean"},  {"byte", "Byte"},       {"sbyte", "SByte"},   {"char", "Char"},
        {"short", "Int16"},   {"ushort", "UInt16"},   {"int", "Int32"},     {"uint", "UInt32"},
        {"long", "Int64"},    {"int64", "Int64"},     {"ulong", "UInt64"},  {"float", "Single"},
        {"double", "Double"}, {"decimal", "Decimal"}, {"string", "String"}, {"object", "Object"},
        {"obj", "Object"}};
    for (size_t i = 0; i < TL_COUNT_OF(keywords); i++)
        if (strlen(keywords[i][0]) == length && memcmp(keywords[i][0], word, length) == 0)
            return keywords[i][1];
    return NULL;
}

// "Dictionary<int,string>" as tables show it: "Dictionary<Int32, String>".
static const char *as_shown(tl_arena *scratch, const char *typed) {
    tl_text text = {0};
    while (*typed) {
        size_t length = strcspn(typed, "<>[], ");
        length = TL_MAX(length, 1);
        const char *name = type_of_keyword(typed, length);
        tl_text_add(scratch, &text, name ? name : typed, name ? strlen(name) : length);
        if (typed[0] == ',' && !strchr(" ,]>", typed[1])) tl_text_add_string(scratch, &text, " ");
        typed += length;
    }
    return tl_text_string(&text);
}

// "Settled", "Stage+Settled" and "Tagged" all name a type, as does what tables show: "Tagged<Int32>".
static bool has_short_name(tl_arena *scratch, const char *name, const char *wanted) {
    const char *shown = tl_short_type_name(scratch, name);
    if (!shown || strcmp(shown, wanted) == 0) return shown;
    size_t plain = name[0] ? 1 + strcspn(name + 1, "[") : 0;
    for (const char *at = name; at < name + TL_MAX(plain, 1); at++) {
        if (at != name && at[-1] != '.' && at[-1] != '+') continue;
        if (!tl_starts_with(at, wanted)) {
            if (*at == '<' && at != name && at[-1] != '+') break;
            continue;
        }
        const char *rest = at + strlen(wanted);
        if (!*rest || ((*rest == '`' || *rest == '<') && !tl_ends_with(rest, "[]") && !strstr(rest, "+")))
            return true;
    }
    return false;
}

static bool refuse_ambiguous(tl_arena *scratch, const tl_heap *heap, const bool *chosen, const char *wanted) {
    tl_text names = {0};
    size_t count = 0;
    for (size_t i = 0; i < heap->types.count; i++) {
        if (!chosen[i] || ++count > MOST_CANDIDATES_NAMED) continue;
        tl_text_add_string(scratch, &names, count > 1 ? ", " : "");
        tl_text_add_string(scratch, &names, heap->types.items[i].name);
    }
    return tl_fail(scratch->diag, TL_ERROR_USAGE,
                   "%zu types are called %s. Give one of their full names, or a pattern for all: %s%s", count,
                   wanted, tl_text_string(&names), count > MOST_CANDIDATES_NAMED ? ", …" : "");
}

static bool refuse_unknown(tl_arena *scratch, const tl_heap *heap, const char *wanted) {
    tl_nearest nearest = {.typed = wanted};
    const char *best = NULL;
    TL_EACH(const tl_heap_type, type, &heap->types) {
        const char *before = nearest.best, *shown = tl_short_type_name(scratch, type->name);
        if (!shown) return false;
        tl_nearest_offer(&nearest, type->name);
        tl_nearest_offer(&nearest, shown);
        if (strrchr(shown, '+')) tl_nearest_offer(&nearest, strrchr(shown, '+') + 1);
        if (nearest.best != before) best = type->name;
    }
    return best ? TL_FAIL(scratch->diag, no_type_but_similar, heap->snapshot.name, wanted, best)
                : TL_FAIL(scratch->diag, no_type_matches, heap->snapshot.name, wanted);
}

static bool choose(tl_arena *scratch, const tl_heap *heap, const char *wanted, bool *chosen) {
    const tl_heap_type *types = heap->types.items;
    const char *found = NULL;
    for (size_t i = 0; i < heap->types.count; i++)
        if ((chosen[i] = strcmp(types[i].name, wanted) == 0)) found = wanted;
    if (found) return true;

    bool is_ambiguous = false;
    const char *shown = as_shown(scratch, wanted);
    for (size_t i = 0; i < heap->types.count; i++) {
        if (!(chosen[i] = has_short_name(scratch, types[i].name, wanted) ||
                          has_short_name(scratch, types[i].name, shown)))
            continue;
        is_ambiguous |= found && strcmp(found, types[i].name) != 0;
        found = types[i].name;
    }
    if (found) return is_ambiguous ? refuse_ambiguous(scratch, heap, chosen, wanted) : tl_ok(scratch->diag);

    if (tl_ends_with(wanted, "[]")) return refuse_unknown(scratch, heap, wanted); // No pattern ends so.
    tl_pattern *pattern = tl_pattern_new(scratch, "TYPE", wanted);
    for (size_t i = 0; pattern && i < heap->types.count; i++)
        if ((chosen[i] = tl_pattern_matches(pattern, types[i].name))) found = wanted;
    tl_pattern_free(pattern);
    return tl_ok(scratch->diag) && (found || refuse_unknown(scratch, heap, wanted));
}

bool *tl_choose_types(tl_arena *arena, const tl_heap *heap, const char *wanted) {
    bool *chosen = TL_NEW(arena, bool, heap->types.count);
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = chosen && choose(&scratch, heap, wanted, chosen);
    tl_arena_free(&scratch);
    return ok ? chosen : NULL;
}
