// Time from the runtime sampler's ticks.
#pragma once

#include "analyzer/profile/part_builder.h"

bool tl_add_sampled_time(tl_part_builder *builder);
