#include "analyzer/leaks/unmanaged.h"

#include "base/saturate.h"
#include "base/units.h"

// Compiled code, loaded assemblies and thread stacks take some tens of megabytes while a service warms up,
// and less with every step.
enum {
    LEAST_STEP = 256 << 10,
    LEAST_LEAK = 32 << 20,
    FADED_PART = 4,
};
static const int64_t OLDEST_SAMPLE_NS = INT64_C(30) * TL_NS_PER_SECOND;

// The latest sample before the moment. A snapshot's own buffer swells any that is taken after its mark.
static const tl_process_sample *sample_before(const tl_process_samples *samples, size_t *next,
                                              const tl_heap_moment *moment) {
    const tl_process_sample *found = NULL;
    for (; *next < samples->count && samples->items[*next].clock_ns <= moment->clock_ns; ++*next) {
        const tl_process_sample *sample = &samples->items[*next];
        if (!moment->is_snapshot || sample->before_snapshot == 1) found = sample;
    }
    bool is_fresh = found && (double)moment->clock_ns - (double)found->clock_ns < (double)OLDEST_SAMPLE_NS;
    return is_fresh ? found : NULL;
}

// Without the collector's own figure, the heap counts at its largest so far: memory is rarely given back at
// once.
static void measure_points(const tl_process_samples *samples, const tl_heap_moment *moments, size_t count,
                           tl_memory_point *points) {
    int64_t largest_heap = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        const tl_heap_space *space = &moments[i].space;
        const tl_process_sample *sample = sample_before(samples, &next, &moments[i]);
        largest_heap = TL_MAX(largest_heap, space->bytes_before);
        points[i] = (tl_memory_point){sample ? sample->resident_bytes : -1, -1};
        if (!sample || !space->is_known || sample->anonymous_bytes < 0) continue;
        int64_t managed = space->committed_before > 0 ? space->committed_before : largest_heap;
        int64_t private_bytes = tl_add_saturating(sample->anonymous_bytes, TL_MAX(sample->swap_bytes, 0));
        points[i].unmanaged_bytes = TL_MAX(private_bytes - managed, 0);
    }
}

static void measure_growth(tl_process_memory *memory, const tl_heap_moment *moments, size_t count) {
    const tl_memory_point *points = memory->points;
    size_t first = SIZE_MAX, previous = SIZE_MAX;
    int64_t steps = 0, in_streak = 0, latest = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i].unmanaged_bytes < 0) continue;
        if (previous == SIZE_MAX) {
            first = previous = i;
            continue;
        }
        latest = points[i].unmanaged_bytes - points[previous].unmanaged_bytes;
        memory->streak = latest >= LEAST_STEP ? memory->streak + 1 : 0;
        in_streak = memory->streak ? in_streak + latest : 0;
        steps++;
        previous = i;
    }
    if (!steps) return;
    memory->has_growth = true;
    memory->unmanaged_growth = points[previous].unmanaged_bytes - points[first].unmanaged_bytes;
    memory->unmanaged_per_step = memory->unmanaged_growth / steps;
    memory->growth_span = moments[previous].clock_ns - moments[first].clock_ns;
    memory->is_unmanaged_leak = in_streak >= LEAST_LEAK && latest >= in_streak / memory->streak / FADED_PART;
}

bool tl_measure_process_memory(tl_arena *arena, const tl_process_samples *samples,
                               const tl_heap_moment *moments, size_t count, tl_process_memory *memory) {
    *memory = (tl_process_memory){0};
    if (!samples->count) return true;
    *memory = (tl_process_memory){.is_known = true,
                                  .first = samples->items[0],
                                  .last = TL_LAST(samples),
                                  .peak_resident_bytes = -1,
                                  .points = TL_NEW(arena, tl_memory_point, count)};
    if (!memory->points) return false;
    TL_EACH(const tl_process_sample, sample, samples)
        memory->peak_resident_bytes = TL_MAX(memory->peak_resident_bytes, sample->resident_bytes);
    measure_points(samples, moments, count, memory->points);
    measure_growth(memory, moments, count);
    return true;
}
