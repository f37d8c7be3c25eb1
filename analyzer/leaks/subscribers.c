#include "analyzer/leaks/subscribers.h"

#include "dotnet/heap_types.h"

enum {
    MOST_CLASSES = 5,
    LONGEST_ADAPTER = 3 // F# and Rx put a few objects of their own between an event and a subscriber.
};

static const tl_heap_type *type_at(const tl_heap_summary *last, uint32_t path) {
    return &last->types.items[last->ownership.paths.items[path].type];
}

// A delegate with several subscribers holds an array of single ones.
static bool is_handler(const tl_heap_summary *last, uint32_t path) {
    const tl_heap_path *paths = last->ownership.paths.items;
    if (paths[path].depth < 3 || !tl_is_delegate_type(type_at(last, path))) return false;
    uint32_t array = paths[path].parent;
    return type_at(last, array)->is_array && paths[paths[array].parent].type == paths[path].type;
}

// The first of the user's classes behind a delegate's target, or else the target's own.
static uint32_t subscriber_behind(const tl_heap_summary *last, uint32_t target) {
    const tl_heap_path *paths = last->ownership.paths.items;
    uint32_t at = target;
    for (int steps = 0; at != TL_NONE && steps <= LONGEST_ADAPTER; steps++, at = paths[at].first_child)
        if (tl_is_own_class(type_at(last, at))) return at;
    return target;
}

static bool add_subscribers(tl_arena *arena, const tl_heap_summary *last, uint32_t path, tl_leak *leak) {
    tl_subscribers found = {type_at(last, path), last->ownership.paths.items[path].count};
    TL_EACH(tl_subscribers, known, &leak->subscribers) {
        if (known->type != found.type) continue;
        known->count += found.count;
        return true;
    }
    return TL_PUSH(arena, &leak->subscribers, found);
}

static int compare_subscribers(const void *a, const void *b) {
    const tl_subscribers *x = a, *y = b;
    return x->count != y->count ? TL_COMPARE(y->count, x->count) : TL_COMPARE(x->type, y->type);
}

bool tl_list_subscribers(tl_arena *arena, const tl_heap_summary *last, const tl_ledger *ledger,
                         uint32_t account, tl_leak *leak) {
    const tl_heap_path *paths = last->ownership.paths.items;
    for (uint32_t i = ledger->accounts.items[account].first_holding; i != TL_NONE;
         i = ledger->holdings.items[i].next) {
        uint32_t handler = ledger->holdings.items[i].path;
        if (!is_handler(last, handler)) continue;
        for (uint32_t target = paths[handler].first_child; target != TL_NONE;
             target = paths[target].next_sibling)
            if (!add_subscribers(arena, last, subscriber_behind(last, target), leak)) return false;
    }
    TL_SORT(&leak->subscribers, compare_subscribers);
    leak->subscribers.count = TL_MIN(leak->subscribers.count, MOST_CLASSES);
    return true;
}
