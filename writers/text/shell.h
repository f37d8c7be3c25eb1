#pragma once

#include "base/arena.h"

// The text, in quotes if it needs them to be pasted into a shell as one word. Never NULL.
const char *tl_shell_word(tl_arena *arena, const char *text);
