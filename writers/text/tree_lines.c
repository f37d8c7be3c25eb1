#include "writers/text/tree_lines.h"

const char *tl_tree_lines(tl_arena *arena, const char *above, bool is_first, bool is_last,
                          const char **below) {
    if (!above) return *below = "";
    *below = is_first && is_last ? above : tl_format(arena, "%s%s", above, is_last ? "  " : "│ ");
    if (is_first && is_last) return tl_format(arena, "%s› ", above);
    return tl_format(arena, "%s%s", above, is_last ? "└─" : "├─");
}
