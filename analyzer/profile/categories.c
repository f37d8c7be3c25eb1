#include "analyzer/profile/categories.h"

#include "dotnet/jobs.h"

tl_category tl_stack_category(const tl_profile *profile, tl_stack stack) {
    tl_category innermost = TL_CATEGORY_NONE;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_function *function = tl_function_of(profile, stack.frames[i]);
        tl_category category = function->category;
        if (tl_category_is_job(category)) return category;
        if (!innermost || (innermost == TL_CATEGORY_NATIVE && category == TL_CATEGORY_RUNTIME))
            innermost = category;
        if (tl_category_is_managed(category)) break;
        if (category == TL_CATEGORY_NATIVE && tl_is_globalization_library(function->module)) break;
    }
    return innermost;
}
