#include "model/slices.h"

static bool slice(tl_arena *arena, const tl_profile *profile, tl_u32_array *starts) {
    int32_t *threads_joining = TL_BLOCK(arena, int32_t, profile->times.count + 1);
    if (!threads_joining) return false;
    uint64_t total = 0;
    TL_EACH_SAMPLE(sample, profile) {
        threads_joining[sample->first]++;
        threads_joining[sample->first + sample->count]--;
        total += sample->count;
    }
    bool ok = TL_PUSH(arena, starts, 0);
    int64_t threads = 0;
    uint64_t before = 0, current = 0;
    for (uint32_t moment = 0; ok && total && moment < profile->times.count; moment++) {
        if (!(threads += threads_joining[moment])) continue;
        uint64_t due = before * TL_MOST_SLICES / total;
        if (due > current) ok = TL_PUSH(arena, starts, moment);
        current = due;
        before += (uint64_t)threads;
    }
    tl_block_free(arena, threads_joining);
    return ok;
}

bool tl_profile_units(tl_arena *arena, const tl_profile *profile, tl_u32_array *starts) {
    *starts = (tl_u32_array){0};
    if (profile->parts.count > 1) {
        TL_EACH(const tl_part, part, &profile->parts) {
            if (!TL_PUSH(arena, starts, part->first_moment)) return false;
        }
        return true;
    }
    if (!profile->slice_starts.count) return slice(arena, profile, starts);
    TL_EACH(const uint32_t, start, &profile->slice_starts) {
        if (!TL_PUSH(arena, starts, *start)) return false;
    }
    return true;
}

bool tl_take_piece(const tl_profile *profile, const tl_u32_array *starts, tl_sample *sample,
                   tl_piece *piece) {
    if (!sample->count) return false;
    size_t next = 1;
    for (size_t end = starts->count; next < end;) {
        size_t middle = (next + end) / 2;
        if (starts->items[middle] <= sample->first)
            next = middle + 1;
        else
            end = middle;
    }
    tl_sample front = *sample;
    if (next < starts->count) front.count = TL_MIN(front.count, starts->items[next] - sample->first);
    *piece = (tl_piece){(uint32_t)next - 1, tl_sample_weight(profile, &front),
                        tl_sample_occurrences(profile, &front)};
    sample->first += front.count;
    sample->count -= front.count;
    return true;
}
