#include "model/inlining.h"

#include "base/units.h"

// The runtime describes the methods of a tree just after the tree.
#define LATEST_DESCRIPTION_NS (20 * (uint64_t)TL_NS_PER_MS)

enum {
    MOST_REUSES = 4096
};

uint32_t tl_runtime_method_at(const tl_inlining *inlining, uint64_t id, int64_t time) {
    uint32_t index = tl_map_get(&inlining->method_by_id, id);
    for (int reuses = 0; index != TL_NONE && reuses < MOST_REUSES; reuses++) {
        const tl_runtime_method *method = &inlining->methods.items[index];
        bool is_later =
            method->time > time && (uint64_t)method->time - (uint64_t)time > LATEST_DESCRIPTION_NS;
        if (!is_later || method->previous == TL_NONE) return index;
        index = method->previous;
    }
    return TL_NONE;
}
