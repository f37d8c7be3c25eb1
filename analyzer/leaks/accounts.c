#include "analyzer/leaks/accounts.h"

#include "analyzer/heap/packing.h"
#include "base/hash.h"
#include "dotnet/heap_types.h"

typedef struct {
    tl_arena *arena;
    const tl_growth *growth;
    tl_ledger *ledger;
    bool *is_holder; // By the last summary's type.
    tl_map accounts_by_key, holdings_by_key;
} bookkeeper;

// A second instance of a singleton, as when a request is in flight, is not enough.
bool tl_is_multiplying(const tl_growth *growth, uint32_t type) {
    const tl_type_growth *grown = &growth->types[type];
    if (growth->last->types.items[type].count < 3 || grown->all_objects < 2) return false;
    return grown->objects > 0 || 2 * (size_t)grown->object_gains >= growth->steps.count;
}

static uint64_t mix_key(uint64_t key, uint64_t other) {
    return tl_hash_with(&other, sizeof other, key);
}

// The key of the account that the path opens; 0 if it opens none.
static uint64_t opened_key(const bookkeeper *self, const tl_heap_summary *summary, const tl_heap_path *path) {
    const tl_heap_path *parent = &summary->ownership.paths.items[path->parent];
    const tl_field *field = path->field;
    uint64_t type_key = tl_growth_key(self->growth, &summary->types.items[path->type]);
    bool is_lone = path->depth <= 2 && strcmp(path->root, TL_LONE_OBJECTS) == 0;
    if (path->depth == 1)
        return is_lone ? 0
                       : tl_hash_text_with(field ? field->declared_by : NULL,
                                           tl_hash_text_with(path->root, type_key));
    uint32_t holder = tl_last_type(self->growth, summary, parent->type);
    if (!is_lone && (holder == TL_NONE || !self->is_holder[holder])) return 0;
    // A library's object is one account, because the user cannot change its fields.
    const tl_heap_type *holder_type = &summary->types.items[parent->type];
    uint64_t key = tl_growth_key(self->growth, holder_type);
    if (holder_type->owner != TL_CATEGORY_OWN && !(field && field->is_own)) return key;
    return tl_hash_text_with(field ? field->name : NULL, mix_key(key, type_key));
}

static uint32_t open_account(bookkeeper *self, uint64_t key) {
    uint32_t *index = tl_map_at(self->arena, &self->accounts_by_key, key);
    tl_account account = {.first_holding = TL_NONE, .last_size = TL_NONE};
    if (index && *index == TL_NONE && TL_PUSH(self->arena, &self->ledger->accounts, account))
        *index = (uint32_t)self->ledger->accounts.count - 1;
    return index ? *index : TL_NONE;
}

static bool open_holding(bookkeeper *self, uint32_t account, uint32_t type, uint32_t path) {
    tl_ledger *ledger = self->ledger;
    const tl_path_tree *tree = &self->growth->last->ownership;
    uint32_t *index = tl_map_at(self->arena, &self->holdings_by_key, tl_pair(account, type));
    if (!index) return false;
    if (*index == TL_NONE) {
        tl_holding holding = {.account = account,
                              .type = type,
                              .next = ledger->accounts.items[account].first_holding,
                              .path = path};
        *index = ledger->accounts.items[account].first_holding = (uint32_t)ledger->holdings.count;
        if (!TL_PUSH(self->arena, &ledger->holdings, holding)) return false;
    }
    tl_holding *holding = &ledger->holdings.items[*index];
    if (tree->paths.items[path].bytes > tree->paths.items[holding->path].bytes) holding->path = path;
    return true;
}

static bool open_accounts(bookkeeper *self) {
    const tl_heap_summary *last = self->growth->last;
    tl_ledger *ledger = self->ledger;
    ledger->account_of = tl_new_indices(self->arena, last->ownership.paths.count);
    ledger->opening_of = tl_new_indices(self->arena, last->ownership.paths.count);
    for (uint32_t i = 0; tl_ok(self->arena->diag) && i < last->ownership.paths.count; i++) {
        const tl_heap_path *path = &last->ownership.paths.items[i];
        if (!path->depth) continue;
        uint64_t key = opened_key(self, last, path);
        ledger->account_of[i] = key ? open_account(self, key) : ledger->account_of[path->parent];
        ledger->opening_of[i] = key ? i : ledger->opening_of[path->parent];
        if (ledger->account_of[i] != TL_NONE)
            open_holding(self, ledger->account_of[i], tl_last_type(self->growth, last, path->type), i);
    }
    return tl_ok(self->arena->diag);
}

static bool charge_paths(bookkeeper *self, tl_arena *scratch, const tl_heap_summary *summary) {
    uint32_t *account_of = tl_new_indices(scratch, summary->ownership.paths.count);
    TL_EACH(tl_holding, holding, &self->ledger->holdings) {
        holding->before = holding->now;
        holding->now = (tl_amount){0};
    }
    for (size_t i = 0; account_of && i < summary->ownership.paths.count; i++) {
        const tl_heap_path *path = &summary->ownership.paths.items[i];
        if (!path->depth) continue;
        uint64_t key = opened_key(self, summary, path);
        account_of[i] = key ? tl_map_get(&self->accounts_by_key, key) : account_of[path->parent];
        uint32_t index = tl_map_get(&self->holdings_by_key,
                                    tl_pair(account_of[i], tl_last_type(self->growth, summary, path->type)));
        if (index == TL_NONE) continue;
        self->ledger->holdings.items[index].now.count += path->count;
        self->ledger->holdings.items[index].now.bytes += path->bytes;
    }
    return account_of != NULL;
}

static int64_t change_of(const tl_holding *holding) {
    return holding->now.bytes - holding->before.bytes;
}

// What the whole heap confirms of a change. The rest is objects that only changed their owner.
static int64_t confirmed_change(const tl_holding *holding, const int64_t *heap_gains) {
    return tl_clamp_towards_zero(change_of(holding), heap_gains[holding->type]);
}

// Other code's use of a common type such as String blurs the heap's figure. So an account's own figure
// stands, unless the heap confirms less than half of it.
static bool is_confirmed(const tl_ledger *ledger, const tl_account *account, const int64_t *heap_gains) {
    int64_t claimed = 0, confirmed = 0;
    for (uint32_t i = account->first_holding; i != TL_NONE; i = ledger->holdings.items[i].next) {
        claimed += change_of(&ledger->holdings.items[i]);
        confirmed += confirmed_change(&ledger->holdings.items[i], heap_gains);
    }
    return claimed > 0 && 2 * confirmed >= claimed;
}

static tl_amount gain_of(const tl_holding *holding, const int64_t *heap_gains, bool as_claimed) {
    tl_amount gain = {holding->now.count - holding->before.count, change_of(holding)};
    if (as_claimed || !gain.bytes) return gain;
    int64_t bytes = confirmed_change(holding, heap_gains);
    return (tl_amount){(int64_t)((double)gain.count * (double)bytes / (double)gain.bytes), bytes};
}

static void add_amount(tl_amount *sum, tl_amount amount) {
    sum->count += amount.count;
    sum->bytes += amount.bytes;
}

static void settle_account(const bookkeeper *self, tl_account *account, const int64_t *heap_gains) {
    tl_holding *holdings = self->ledger->holdings.items;
    bool as_claimed = is_confirmed(self->ledger, account, heap_gains);
    tl_amount total = {0};
    for (uint32_t i = account->first_holding; i != TL_NONE; i = holdings[i].next) {
        tl_amount gain = gain_of(&holdings[i], heap_gains, as_claimed);
        add_amount(&holdings[i].in_streak, gain);
        add_amount(&holdings[i].in_all, gain);
        add_amount(&total, gain);
    }
    tl_extend_growth(&account->growth, total.bytes, total.count, self->growth->min_growth);
    account->largest_step = account->growth.streak ? TL_MAX(account->largest_step, total.bytes) : 0;
    for (uint32_t i = account->first_holding; !account->growth.streak && i != TL_NONE; i = holdings[i].next)
        holdings[i].in_streak = (tl_amount){0};
}

static bool record_size(bookkeeper *self, tl_account *account, size_t snapshot) {
    tl_ledger *ledger = self->ledger;
    int64_t before = account->now.bytes;
    account->now = (tl_amount){0};
    for (uint32_t i = account->first_holding; i != TL_NONE; i = ledger->holdings.items[i].next)
        add_amount(&account->now, ledger->holdings.items[i].now);
    if (account->now.bytes == before) return true;
    tl_account_size size = {snapshot, account->now.bytes, account->last_size};
    account->last_size = (uint32_t)ledger->sizes.count;
    return TL_PUSH(self->arena, &ledger->sizes, size);
}

static bool enter_step(bookkeeper *self, tl_arena *scratch, size_t step) {
    const tl_growth *growth = self->growth;
    size_t snapshot = growth->steps.items[step].snapshot;
    int64_t *heap_gains = TL_NEW(scratch, int64_t, growth->last->types.count);
    tl_heap_summary summary;
    if (!heap_gains ||
        !tl_unpack_summary(scratch, &growth->history->items[snapshot], TL_UNPACK_OWNERSHIP, &summary) ||
        !charge_paths(self, scratch, &summary))
        return false;
    tl_add_step_gains(growth, step, heap_gains);
    TL_EACH(tl_account, account, &self->ledger->accounts) {
        if (step) settle_account(self, account, heap_gains);
        if (!record_size(self, account, snapshot)) return false;
    }
    return true;
}

bool tl_keep_ledger(tl_arena *arena, const tl_growth *growth, tl_ledger *ledger) {
    const tl_heap_type_array *types = &growth->last->types;
    bookkeeper self = {
        .arena = arena, .growth = growth, .ledger = ledger, .is_holder = TL_NEW(arena, bool, types->count)};
    *ledger = (tl_ledger){0};
    for (uint32_t i = 0; self.is_holder && i < types->count; i++)
        self.is_holder[i] =
            tl_role_of_type(&types->items[i]) == TL_HEAP_ROLE_OBJECT && !tl_is_multiplying(growth, i);
    bool ok = self.is_holder && open_accounts(&self);
    for (size_t step = 0; ok && step < growth->steps.count; step++) {
        tl_arena scratch = tl_arena_new(arena->diag);
        ok = enter_step(&self, &scratch, step);
        tl_arena_free(&scratch);
    }
    return ok;
}
