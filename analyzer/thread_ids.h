// Threads that a user chose by number: "12", or "12,15".
#pragma once

#include "base/array.h"

// Otherwise the text is a pattern for threads' names.
bool tl_is_id_list(const char *text);
bool tl_lists_id(const char *ids, uint64_t id);
