#include "base/bits.h"

bool tl_rank_bits(tl_arena *arena, tl_ranked_set *set, uint32_t most) {
    if (!(set->before = TL_BLOCK(arena, uint32_t, tl_bit_words(most)))) return false;
    set->count = 0;
    for (size_t word = 0; word < tl_bit_words(most); word++) {
        set->before[word] = set->count;
        set->count += tl_count_bits(set->bits[word]);
    }
    return true;
}
