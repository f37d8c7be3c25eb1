#include "analyzer/leaks/entries.h"

#include "analyzer/leaks/holders.h"
#include "analyzer/leaks/subscribers.h"
#include "analyzer/leaks/suspects.h"
#include "dotnet/heap_types.h"

enum {
    // The least growth over a whole streak. The framework's pools and caches take tens of kilobytes to fill.
    LEAST_OWN_GROWTH = 16 << 10,
    LEAST_LIBRARY_GROWTH = 128 << 10,
    // Growth has died down when its last step is under this part of its largest, and is small in itself.
    FADED_PART = 16,
    LARGE_PART_OF_HEAP = 10,
    UNEXPLAINED_RATIO = 4,
    MOST_LEAKS = 1000,
    MOST_OTHER_HOLDERS = 3,
};

typedef struct {
    uint32_t account;
    int64_t steps; // That it is measured over.
    int64_t gained;
    bool is_merged; // Into another, whose objects it shares.
} candidate;

typedef struct {
    tl_arena *arena, scratch;
    const tl_growth *growth;
    tl_ledger ledger;
    TL_ARRAY(candidate) candidates;
    uint32_t *candidate_of; // By account.
    tl_leak_report *report;
} leak_lister;

static tl_amount gain_of(const tl_account *account, const tl_holding *holding) {
    return account->growth.streak ? holding->in_streak : holding->in_all;
}

// The account's holding that gained most. Types that cannot be suspects do not count; NULL if there is no
// other.
static const tl_holding *chief_holding(const leak_lister *self, const tl_account *account) {
    const tl_holding *chief = NULL;
    for (uint32_t i = account->first_holding; i != TL_NONE; i = self->ledger.holdings.items[i].next) {
        const tl_holding *holding = &self->ledger.holdings.items[i];
        if (self->growth->last->types.items[holding->type].is_unnamed || gain_of(account, holding).bytes <= 0)
            continue;
        if (!chief || gain_of(account, holding).bytes >= gain_of(account, chief).bytes) chief = holding;
    }
    return chief;
}

static bool has_faded(const tl_account *account) {
    return account->growth.bytes < LEAST_OWN_GROWTH &&
           account->growth.bytes < account->largest_step / FADED_PART;
}

// As for suspects, an array that doubles and then rests still counts.
static bool is_growing(const leak_lister *self, const tl_account *account) {
    const tl_holding *chief = chief_holding(self, account);
    if (!chief) return false;
    if (account->growth.streak) return !has_faded(account);
    return self->growth->last->types.items[chief->type].is_array && account->growth.growths >= 2 &&
           !account->growth.has_shrunk;
}

static int compare_candidates(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    int order = TL_COMPARE(y->gained / y->steps, x->gained / x->steps);
    return order ? order : TL_COMPARE(x->account, y->account);
}

static bool list_candidates(leak_lister *self) {
    for (uint32_t i = 0; i < self->ledger.accounts.count; i++) {
        const tl_account *account = &self->ledger.accounts.items[i];
        const tl_type_growth *grown = &account->growth;
        candidate found = {.account = i,
                           .steps = grown->streak ? grown->streak : (int64_t)self->growth->steps.count - 1,
                           .gained = grown->streak ? grown->streak_bytes : grown->all_bytes};
        if (found.gained < LEAST_OWN_GROWTH || !is_growing(self, account)) continue;
        if (!TL_PUSH(&self->scratch, &self->candidates, found)) return false;
    }
    TL_SORT(&self->candidates, compare_candidates);
    self->candidate_of = tl_new_indices(&self->scratch, self->ledger.accounts.count);
    for (uint32_t i = 0; self->candidate_of && i < self->candidates.count; i++)
        self->candidate_of[self->candidates.items[i].account] = i;
    return self->candidate_of != NULL;
}

static int compare_leaked_types(const void *a, const void *b) {
    const tl_leaked_type *x = a, *y = b;
    int order = TL_COMPARE(y->bytes_per_snapshot, x->bytes_per_snapshot);
    return order ? order : TL_COMPARE(x->type, y->type);
}

// The element is the topmost of the user's types that multiply in the account.
static bool add_types(leak_lister *self, const candidate *found, tl_leak *leak) {
    const tl_heap_summary *last = self->growth->last;
    const tl_account *account = &self->ledger.accounts.items[found->account];
    uint32_t element_depth = UINT32_MAX;
    for (uint32_t i = account->first_holding; i != TL_NONE; i = self->ledger.holdings.items[i].next) {
        const tl_holding *holding = &self->ledger.holdings.items[i];
        const tl_heap_type *type = &last->types.items[holding->type];
        const tl_ownership_detail *detail = &last->ownership.details[holding->path];
        tl_amount gain = gain_of(account, holding);
        if (gain.bytes <= 0 || type->is_unnamed) continue;
        tl_leaked_type leaked = {type,
                                 gain.bytes / found->steps,
                                 (double)gain.count / (double)found->steps,
                                 holding->now.count,
                                 holding->now.bytes,
                                 detail->smallest,
                                 detail->largest};
        if (!TL_PUSH(self->arena, &leak->types, leaked)) return false;
        uint32_t depth = last->ownership.paths.items[holding->path].depth;
        if (!tl_is_own_class(type) || gain.count <= 0 || depth > element_depth) continue;
        leak->element = type;
        element_depth = depth;
    }
    TL_SORT(&leak->types, compare_leaked_types);
    return true;
}

// A library's pool or cache often takes one step and then stays, so one step is not enough where there were
// more.
static bool is_worth_an_entry(const leak_lister *self, const candidate *found, const tl_leak *leak) {
    if (leak->holder.is_own || leak->element) return true;
    if (found->gained < LEAST_LIBRARY_GROWTH) return false;
    return leak->streak >= TL_MIN(self->growth->steps.count - 1, 2) ||
           found->gained > self->growth->last->snapshot.bytes / LARGE_PART_OF_HEAP;
}

// The path of another account's collection that has most of the holding's objects too; TL_NONE if there is
// none.
static uint32_t sharer_of(const leak_lister *self, const tl_holding *holding) {
    const tl_heap_summary *last = self->growth->last;
    uint32_t sharer = last->ownership.details[holding->path].sharer;
    if (sharer == TL_NONE || holding->now.count <= holding->before.count) return TL_NONE;
    uint32_t account = self->ledger.account_of[sharer];
    bool is_collection =
        tl_role_of_type(&last->types.items[last->ownership.paths.items[sharer].type]) != TL_HEAP_ROLE_OBJECT;
    return is_collection && account != TL_NONE && account != holding->account ? sharer : TL_NONE;
}

static void absorb(leak_lister *self, const candidate *found, uint32_t account, tl_leak *leak) {
    uint32_t index = self->candidate_of[account];
    candidate *other = index == TL_NONE ? NULL : &self->candidates.items[index];
    if (!other || other < found || other->is_merged) return;
    other->is_merged = true;
    leak->bytes_per_snapshot += other->gained / other->steps;
}

static const char *field_of(const tl_holder *holder) {
    return holder->field ? holder->field : "";
}

static bool is_listed(const tl_leak *leak, const tl_holder *holder) {
    TL_EACH(const tl_holder, known, &leak->also_held_by) {
        if (strcmp(known->type, holder->type) == 0 && strcmp(field_of(known), field_of(holder)) == 0)
            return true;
    }
    return false;
}

// Two collections of the same objects are one leak.
static bool add_other_holders(leak_lister *self, const candidate *found, tl_leak *leak) {
    const tl_account *account = &self->ledger.accounts.items[found->account];
    for (uint32_t i = account->first_holding; i != TL_NONE; i = self->ledger.holdings.items[i].next) {
        uint32_t sharer = sharer_of(self, &self->ledger.holdings.items[i]);
        tl_traced_holder other;
        if (sharer == TL_NONE || leak->also_held_by.count == MOST_OTHER_HOLDERS) continue;
        if (!tl_trace_holder(self->arena, self->growth->last, &self->ledger, sharer, &other)) return false;
        absorb(self, found, self->ledger.account_of[sharer], leak);
        if (!is_listed(leak, &other.holder) && !TL_PUSH(self->arena, &leak->also_held_by, other.holder))
            return false;
    }
    return true;
}

static bool add_sizes(leak_lister *self, const tl_account *account, tl_leak *leak) {
    const tl_heap_history *history = self->growth->history;
    if (!(leak->sizes = TL_NEW(self->arena, int64_t, history->count))) return false;
    uint32_t at = account->last_size;
    for (size_t i = history->count; i--;) {
        while (at != TL_NONE && self->ledger.sizes.items[at].snapshot > i)
            at = self->ledger.sizes.items[at].previous;
        if (at != TL_NONE && history->items[i].snapshot.complete)
            leak->sizes[i] = self->ledger.sizes.items[at].bytes;
    }
    return true;
}

static bool add_leak(leak_lister *self, const candidate *found) {
    const tl_account *account = &self->ledger.accounts.items[found->account];
    tl_traced_holder traced;
    if (!tl_trace_holder(self->arena, self->growth->last, &self->ledger, chief_holding(self, account)->path,
                         &traced))
        return false;
    tl_leak leak = {.holder = traced.holder,
                    .confidence = tl_confidence_of(account->growth.streak, account->growth.bytes),
                    .streak = account->growth.streak,
                    .bytes_per_snapshot = found->gained / found->steps,
                    .objects = account->now.count,
                    .bytes = account->now.bytes,
                    .path = traced.path,
                    .first_held = traced.first_held};
    if (!add_types(self, found, &leak)) return false;
    return !is_worth_an_entry(self, found, &leak) ||
           (add_other_holders(self, found, &leak) && add_sizes(self, account, &leak) &&
            tl_list_subscribers(self->arena, self->growth->last, &self->ledger, found->account, &leak) &&
            TL_PUSH(self->arena, &self->report->leaks, leak));
}

static int compare_leaks(const void *a, const void *b) {
    const tl_leak *x = a, *y = b;
    int order = TL_COMPARE(y->bytes_per_snapshot, x->bytes_per_snapshot);
    if (!order) order = strcmp(x->holder.type, y->holder.type);
    if (!order) order = strcmp(field_of(&x->holder), field_of(&y->holder));
    if (!order) order = strcmp(x->path.root, y->path.root);
    return order ? order : TL_COMPARE(x->types.items[0].type, y->types.items[0].type);
}

// An object that changes its owner between snapshots breaks its account's streak, but not its type's.
static bool has_unexplained_growth(const leak_lister *self) {
    const tl_growth *growth = self->growth;
    size_t lasting = TL_MIN(growth->steps.count - 1, 2);
    int64_t in_types = 0, in_accounts = 0;
    for (size_t i = 0; i < growth->last->types.count; i++) {
        const tl_heap_type *type = &growth->last->types.items[i];
        if (growth->types[i].streak >= lasting && !type->is_unnamed && !type->never_suspect)
            in_types += growth->types[i].bytes;
    }
    TL_EACH(const tl_account, account, &self->ledger.accounts) {
        if (account->growth.streak >= lasting) in_accounts += account->growth.bytes;
    }
    return in_types >= LEAST_LIBRARY_GROWTH && in_types > UNEXPLAINED_RATIO * in_accounts;
}

static bool list_leaks(leak_lister *self) {
    if (!tl_keep_ledger(&self->scratch, self->growth, &self->ledger) || !list_candidates(self)) return false;
    TL_EACH(const candidate, found, &self->candidates) {
        if (self->report->leaks.count == MOST_LEAKS) break;
        if (!found->is_merged && !add_leak(self, found)) return false;
    }
    TL_SORT(&self->report->leaks, compare_leaks);
    self->report->has_unexplained_growth = has_unexplained_growth(self);
    return true;
}

bool tl_list_leaks(tl_arena *arena, const tl_growth *growth, tl_leak_report *report) {
    leak_lister self = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .growth = growth, .report = report};
    bool ok = list_leaks(&self);
    tl_arena_free(&self.scratch);
    return ok;
}
