// Text files as editors and shells save them: UTF-8, or UTF-16 with a byte order mark.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

#define TL_UTF8_MARK "\xef\xbb\xbf"

// The file's text in UTF-8, without the mark. UTF-8 is borrowed; only UTF-16 takes memory from the arena.
bool tl_decode_text_file(tl_arena *arena, tl_bytes file, tl_bytes *text);
