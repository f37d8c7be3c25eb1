#include "analyzer/profile/categories.h"

tl_category tl_stack_category(const tl_profile *profile, tl_stack stack) {
    tl_category innermost = TL_CATEGORY_NONE;
    for (uint32_t i = 0; i < stack.depth; i++) {
        tl_category category = tl_function_of(profile, stack.frames[i])->category;
        if (tl_category_is_job(category)) return category;
        if (!innermost || (innermost == TL_CATEGORY_NATIVE && category == TL_CATEGORY_RUNTIME))
            innermost = category;
        if (tl_category_is_managed(category)) break;
    }
    return innermost;
}
