// What requests add to a profile's samples.
#pragma once

#include "analyzer/profile/part_builder.h"

// Gives each sample from `first_sample` on the endpoint that its thread was working for. In an async method
// that was resumed, the methods that await it take the place of the frames that resumed it.
bool tl_link_samples_to_requests(tl_part_builder *builder, size_t first_sample);
