// What the recorder's helper processes do after fork().
#pragma once

#include <stddef.h>

// Takes the name that `ps` shows, and blocks every signal: a helper ends when its work is done.
void tl_become_helper(const char *name);
// A descriptor that a helper kept would hold a lock, or make the reader of a pipe wait. Negative ones are
// passed over.
void tl_close_descriptors_except(const int *kept, size_t count);
