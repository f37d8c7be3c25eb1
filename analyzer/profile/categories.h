// Which category a sample's time belongs to.
#pragma once

#include "model/profile.h"

// That of the innermost code, except that what a job of the runtime calls is part of the job, and the
// libraries that the runtime calls are part of the runtime. TL_CATEGORY_NONE if no frame has a category.
tl_category tl_stack_category(const tl_profile *profile, tl_stack stack);
