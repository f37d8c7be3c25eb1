// A flag that one thread sets for good, and others wait for.
#pragma once

#include <stdbool.h>

// Returns -1 on failure, with errno set.
int tl_new_latch(void);
void tl_set_latch(int latch);
// Whether it is set. It waits so long for that.
bool tl_await_latch(int latch, int milliseconds);
// `latch` may be -1.
void tl_free_latch(int latch);
