#include "analyzer/compare/names.h"

#include "analyzer/compare/align.h"

#include <math.h>

// What a pair earns in an alignment. An equal name is worth least: it only breaks ties.
static const double FOR_PAIRING = 1, FOR_SIZE = 2, FOR_TRAITS = 2, FOR_NAME = 0.5;
// Surroundings this alike, where no others are half as alike, match whatever the order.
static const double UNMISTAKABLE = 0.6;

typedef enum {
    BY_EVERYTHING,
    IN_ANY_MODULE,      // The assembly was renamed.
    WITH_ANY_SIGNATURE, // The parameters changed.
    IN_ANY_SPELLING,    // The type's enclosing ones are known on one side alone, or the formats differ.
    STRICTNESS_LEVELS
} strictness;

typedef struct {
    const tl_named *named;
    uint32_t index, family;
    int side;
} member;

typedef struct {
    member *members[TL_SIDES];
    size_t counts[TL_SIDES];
} family;

typedef struct {
    tl_arena *arena;
    uint32_t *partners[TL_SIDES];
} matching;

static const char DIGITS[] = "0123456789";

static bool follows(const char *name, const char *at, const char *marker) {
    size_t length = strlen(marker);
    return (size_t)(at - name) >= length && memcmp(at - length, marker, length) == 0;
}

// The length of the compiler's numbering that starts at `at`, such as "24-1" or "4_1"; 0 if there is none.
static size_t numbering_at(const char *name, const char *at) {
    // dotnet-gcdump writes "<>" as "[]".
    static const char *const markers[] = {
        "@",    "#",    " at line ", "c__DisplayClass",  "<>c__",        "[]c__",
        ">b__", ">d__", "|",         "f__AnonymousType", "lambda_method"};
    size_t length = strspn(at, DIGITS);
    for (size_t i = 0; length && i < TL_COUNT_OF(markers); i++) {
        if (!follows(name, at, markers[i])) continue;
        while ((at[length] == '-' || at[length] == '_') && strspn(at + length + 1, DIGITS))
            length += 1 + strspn(at + length + 1, DIGITS);
        return length;
    }
    return 0;
}

bool tl_add_family_name(tl_arena *arena, tl_text *text, const char *name) {
    for (const char *at = name; *at;) {
        size_t skipped = numbering_at(name, at);
        size_t kept = skipped ? 0 : TL_MAX(strspn(at, DIGITS), strcspn(at, DIGITS));
        if (kept && !tl_text_add(arena, text, at, kept)) return false;
        at += skipped + kept;
    }
    return true;
}

// F# names end in their line, which orders them better than a stage's number before it does.
static unsigned long line_in(const char *name) {
    const char *at = strrchr(name, '@');
    unsigned long line = 0;
    for (size_t i = 0, digits = at ? strspn(++at, DIGITS) : 0; i < digits; i++)
        line = line * 10 + (unsigned long)(at[i] - '0');
    return line;
}

static int compare_members(const void *a, const void *b) {
    const member *first = a, *second = b;
    int order = TL_COMPARE(first->family, second->family);
    if (!order) order = TL_COMPARE(first->side, second->side);
    if (!order) order = TL_COMPARE(line_in(first->named->name), line_in(second->named->name));
    if (!order) order = tl_compare_natural(first->named->name, second->named->name);
    if (!order) order = tl_compare_natural(first->named->signature, second->named->signature);
    return order ? order : TL_COMPARE(first->index, second->index);
}

static bool same_name(const tl_named *a, const tl_named *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->signature, b->signature) == 0;
}

// The part that two spreads have in common, from 0 to 1.
static double overlap(const float *a, const float *b) {
    double a_sum = 0, b_sum = 0, common = 0;
    for (size_t i = 0; i < TL_TRAIT_BUCKETS; i++) {
        a_sum += a[i];
        b_sum += b[i];
    }
    if (a_sum <= 0 || b_sum <= 0) return a_sum == b_sum;
    for (size_t i = 0; i < TL_TRAIT_BUCKETS; i++) common += TL_MIN(a[i] / a_sum, b[i] / b_sum);
    return common;
}

static double traits_likeness(const tl_named *a, const tl_named *b) {
    if (!a->traits || !b->traits) return 1;
    return overlap(a->traits->above, b->traits->above) *
           (1 + 2 * overlap(a->traits->below, b->traits->below)) / 3;
}

static double likeness(const void *context, size_t base, size_t new) {
    const family *group = context;
    const tl_named *a = group->members[TL_BASE][base].named, *b = group->members[TL_NEW_SIDE][new].named;
    double traits = traits_likeness(a, b);
    if (traits <= 0 && !same_name(a, b)) return 0;
    return FOR_PAIRING + FOR_SIZE * tl_closeness(a->share, b->share) + FOR_TRAITS * traits +
           FOR_NAME * same_name(a, b);
}

static void pair(matching *self, const family *group, size_t base, size_t new) {
    uint32_t from = group->members[TL_BASE][base].index, to = group->members[TL_NEW_SIDE][new].index;
    self->partners[TL_BASE][from] = to;
    self->partners[TL_NEW_SIDE][to] = from;
}

static void drop_paired(const matching *self, family *group) {
    for (int side = 0; side < TL_SIDES; side++) {
        size_t kept = 0;
        for (size_t i = 0; i < group->counts[side]; i++)
            if (self->partners[side][group->members[side][i].index] == TL_NONE)
                group->members[side][kept++] = group->members[side][i];
        group->counts[side] = kept;
    }
}

// The member of the other side whose surroundings alone are like this one's, or TL_NONE.
static uint32_t unmistakable_partner(const family *group, int side, size_t position) {
    double best = 0, second = 0;
    uint32_t partner = TL_NONE;
    for (uint32_t i = 0; i < group->counts[!side]; i++) {
        double alike = traits_likeness(group->members[side][position].named, group->members[!side][i].named);
        second = fmax(second, fmin(best, alike));
        if (alike > best) partner = i;
        best = fmax(best, alike);
    }
    return best >= UNMISTAKABLE && second <= best / 2 ? partner : TL_NONE;
}

// Both lists are sorted, so one pass finds the equal names.
static size_t count_equal_names(const family *group, matching *to_pair) {
    size_t equal = 0;
    for (size_t base = 0, new = 0; base < group->counts[TL_BASE] && new < group->counts[TL_NEW_SIDE];) {
        member a = group->members[TL_BASE][base], b = group->members[TL_NEW_SIDE][new];
        b.side = a.side;
        b.index = a.index;
        int order = compare_members(&a, &b);
        if (!order && to_pair) pair(to_pair, group, base, new);
        equal += !order;
        base += order <= 0;
        new += order >= 0;
    }
    return equal;
}

static bool match_family(matching *self, family *group) {
    size_t *counts = group->counts;
    if (!counts[TL_BASE] || !counts[TL_NEW_SIDE]) return true;
    if (counts[TL_BASE] == 1 && counts[TL_NEW_SIDE] == 1) {
        pair(self, group, 0, 0);
        return true;
    }
    bool is_unedited = count_equal_names(group, NULL) == TL_MAX(counts[TL_BASE], counts[TL_NEW_SIDE]);
    if (is_unedited || counts[TL_BASE] * counts[TL_NEW_SIDE] > TL_MOST_ALIGNED_PAIRS) {
        count_equal_names(group, self);
        return true;
    }
    for (size_t base = 0; base < counts[TL_BASE]; base++) {
        uint32_t new = unmistakable_partner(group, TL_BASE, base);
        if (new != TL_NONE && unmistakable_partner(group, TL_NEW_SIDE, new) == base)
            pair(self, group, base, new);
    }
    drop_paired(self, group);
    uint32_t *aligned = tl_align(self->arena, counts[TL_BASE], counts[TL_NEW_SIDE], likeness, group);
    if (!aligned) return false;
    for (size_t new = 0; new < counts[TL_NEW_SIDE]; new ++)
        if (aligned[new] != TL_NONE) pair(self, group, aligned[new], new);
    tl_block_free(self->arena, aligned);
    return true;
}

// A closure's name says little, so one with other parameters is another closure.
static bool family_key(tl_arena *arena, const tl_named *named, strictness level, tl_text *key) {
    key->count = 0;
    if (level == IN_ANY_SPELLING) return tl_text_add(arena, key, &named->loose_key, sizeof named->loose_key);
    if (!tl_add_family_name(arena, key, named->name)) return false;
    bool is_numbered = key->count != strlen(named->name);
    return tl_text_add(arena, key, "", 1) &&
           tl_text_add_string(arena, key, level == IN_ANY_MODULE ? "" : named->module) &&
           tl_text_add(arena, key, "", 1) &&
           tl_add_family_name(arena, key,
                              level == WITH_ANY_SIGNATURE && !is_numbered ? "" : named->signature);
}

static bool match_leftovers(matching *self, const tl_named_list lists[TL_SIDES], strictness level) {
    TL_ARRAY(member) members = {0};
    tl_intern_table families = {0};
    tl_text key = {0};
    for (int side = 0; side < TL_SIDES; side++) {
        for (uint32_t i = 0; i < lists[side].count; i++) {
            const tl_named *named = &lists[side].items[i];
            if (named->share <= 0 || self->partners[side][i] != TL_NONE ||
                (level == IN_ANY_SPELLING && !named->loose_key))
                continue;
            if (!family_key(self->arena, named, level, &key)) return false;
            uint32_t id = tl_intern(self->arena, &families, key.items, key.count);
            if (id == TL_NONE || !TL_PUSH(self->arena, &members, (member){named, i, id, side})) return false;
        }
    }
    TL_SORT(&members, compare_members);
    for (size_t start = 0, end = 0; start < members.count; start = end) {
        family group = {.members[TL_BASE] = &members.items[start]};
        for (; end < members.count && members.items[end].family == members.items[start].family; end++)
            group.counts[members.items[end].side]++;
        group.members[TL_NEW_SIDE] = group.members[TL_BASE] + group.counts[TL_BASE];
        // Among several overloads or namesakes, which is which would be a guess.
        if (level >= WITH_ANY_SIGNATURE && end - start > 2) continue;
        if (!match_family(self, &group)) return false;
    }
    return true;
}

uint32_t *tl_match_names(tl_arena *arena, const tl_named_list lists[TL_SIDES]) {
    tl_arena scratch = tl_arena_new(arena->diag);
    matching self = {
        &scratch,
        {tl_new_indices(arena, lists[TL_BASE].count), tl_new_indices(&scratch, lists[TL_NEW_SIDE].count)}};
    bool ok = tl_ok(arena->diag);
    for (strictness level = BY_EVERYTHING; ok && level < STRICTNESS_LEVELS; level++)
        ok = match_leftovers(&self, lists, level);
    tl_arena_free(&scratch);
    return ok ? self.partners[TL_BASE] : NULL;
}
