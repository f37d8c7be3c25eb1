#include "writers/profile/export.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "model/frame_marks.h"

// Cuts the next word, which may be in quotes, off a command line. Returns it without its folder.
static char *take_file_name(tl_arena *arena, const char **line) {
    const char *word = *line + strspn(*line, " ");
    bool quoted = *word == '"';
    size_t length = strcspn(word += quoted, quoted ? "\"" : " ");
    *line = word + length + (word[length] != '\0');
    char *path = tl_copy(arena, word, length);
    return path ? path + (tl_base_name(path) - path) : NULL;
}

const char *tl_program_name(tl_arena *arena, const char *command_line) {
    const char *first = NULL;
    // A path with spaces is not always quoted, so the first word that names a program wins.
    while (*command_line) {
        char *name = take_file_name(arena, &command_line);
        if (!name) return NULL;
        bool has_extension = tl_ends_with_any_case(name, ".dll") || tl_ends_with_any_case(name, ".exe");
        if (has_extension) name[strlen(name) - strlen(".dll")] = '\0';
        if (!*name || tl_compare_any_case(name, "dotnet") == 0) continue;
        if (has_extension) return name;
        if (*name == '-' && first) break;
        if (!first) first = name;
    }
    return first ? first : TL_UNKNOWN_PROGRAM;
}

// An event, such as a lock wait, begins at its moment. A sampler's sample stands for the time before it.
static int64_t moment_start(const tl_profile *profile, uint32_t moment) {
    bool reaches_back = tl_metric_describe(profile->metric)->has_sampler;
    return profile->times.items[moment] - (reaches_back ? tl_moments_weight(profile, moment, 1) : 0);
}

static bool survey_moments(tl_arena *arena, tl_export *export) {
    const tl_profile *profile = export->profile;
    const int64_t *times = profile->times.items;
    int64_t part_start = 0;
    export->has_time = profile->has_ticks;
    for (uint32_t moment = 0, part = 0; moment < profile->times.count; moment++) {
        for (; part < profile->parts.count && profile->parts.items[part].first_moment <= moment; part++)
            part_start = profile->parts.items[part].start;
        export->has_time |= times[moment] != part_start && profile->metric != TL_METRIC_RETAINED;
        int64_t start = moment_start(profile, moment);
        export->earliest = TL_MIN(export->earliest, start);
        if (profile->has_ticks && moment && start > times[moment - 1] &&
            !TL_PUSH(arena, &export->pauses, moment))
            return false;
    }
    return true;
}

static int compare_threads(const void *left, const void *right) {
    const tl_export_thread *a = left, *b = right;
    return a->weight != b->weight ? TL_COMPARE(b->weight, a->weight) : TL_COMPARE(a->thread, b->thread);
}

static bool survey_samples(tl_arena *arena, tl_export *export) {
    const tl_profile *profile = export->profile;
    tl_export_thread *threads = TL_NEW(arena, tl_export_thread, profile->threads.count);
    uint32_t *order = TL_NEW(arena, uint32_t, tl_samples_in_view(profile));
    export->stack_is_used = TL_NEW(arena, bool, tl_profile_stack_count(profile));
    if (!threads || !order || !export->stack_is_used) return false;
    int64_t magnitude = 0; // While this fits, so does every sum that a writer makes.
    TL_EACH_SAMPLE(sample, profile) {
        int64_t weight = tl_sample_weight(profile, sample);
        if ((weight < 0 ? __builtin_sub_overflow(magnitude, weight, &magnitude)
                        : __builtin_add_overflow(magnitude, weight, &magnitude)) ||
            __builtin_add_overflow(export->samples,
                                   profile->counts_objects ? 1 : tl_sample_occurrences(profile, sample),
                                   &export->samples))
            return tl_fail(arena->diag, TL_ERROR_DAMAGED_INPUT,
                           "the samples add up to an impossible total. Record the capture again.");
        export->total += weight;
        export->has_negative_weights |= weight < 0;
        export->has_labels |= tl_sample_label(profile, sample) != TL_NONE;
        export->stack_is_used[sample->stack] = true;
        threads[tl_sample_thread(profile, sample)].weight += weight;
        threads[tl_sample_thread(profile, sample)].sample_count++;
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        threads[i].thread = &profile->threads.items[i];
        threads[i].samples = order;
        order += threads[i].sample_count;
        threads[i].sample_count = 0;
    }
    TL_EACH_SAMPLE(sample, profile) {
        tl_export_thread *thread = &threads[tl_sample_thread(profile, sample)];
        thread->samples[thread->sample_count++] = (uint32_t)(sample - profile->all_samples.items);
        export->record_count++;
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        if (threads[i].sample_count && !TL_PUSH(arena, &export->threads, threads[i])) return false;
    TL_SORT(&export->threads, compare_threads);
    return true;
}

// A function, and whether it is inlined.
static size_t variant_of(const tl_frame *frame) {
    return 2 * (size_t)frame->function + frame->inlined;
}

typedef struct {
    const char *name;
    size_t variant;
} named_function;

static int compare_names(const void *left, const void *right) {
    const named_function *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : TL_COMPARE(a->variant, b->variant);
}

// Leaves 0 in `function_of_frame` for each frame in use.
static void mark_used_frames(tl_export *export) {
    for (uint32_t id = 0; id < tl_profile_stack_count(export->profile); id++) {
        if (!export->stack_is_used[id]) continue;
        tl_stack stack = tl_profile_stack(export->profile, id);
        for (uint32_t i = 0; i < stack.depth; i++) export->function_of_frame[stack.frames[i]] = 0;
    }
}

static bool number_functions(tl_arena *arena, tl_export *export) {
    const tl_profile *profile = export->profile;
    const char **names = tl_profile_distinct_names(arena, profile);
    uint32_t *numbers = tl_new_indices(arena, 2 * profile->functions.count);
    if (!names || !numbers || !(export->function_of_frame = tl_new_indices(arena, profile->frames.count)))
        return false;
    mark_used_frames(export);
    TL_ARRAY(named_function) used = {0};
    for (size_t i = 0; i < profile->frames.count; i++) {
        size_t variant = variant_of(&profile->frames.items[i]);
        if (export->function_of_frame[i] == TL_NONE || numbers[variant] != TL_NONE) continue;
        numbers[variant] = 0;
        if (!TL_PUSH(arena, &used, (named_function){names[variant / 2], variant})) return false;
    }
    TL_SORT(&used, compare_names);
    TL_EACH(const named_function, named, &used) {
        const tl_function *function = &profile->functions.items[named->variant / 2];
        const char *marked =
            named->variant % 2 ? tl_format(arena, "%s" TL_INLINED_MARK, named->name) : named->name;
        numbers[named->variant] = (uint32_t) export->functions.count;
        if (!marked || !TL_PUSH(arena, &export->functions,
                                (tl_export_function){marked, function->module, function->file, function->line,
                                                     named->name}))
            return false;
    }
    for (size_t i = 0; i < profile->frames.count; i++) {
        const tl_frame *frame = &profile->frames.items[i];
        if (export->function_of_frame[i] == TL_NONE) continue;
        export->function_of_frame[i] = numbers[variant_of(frame)];
        // A function that has no place of its own gets that of its first frame.
        tl_export_function *function = &export->functions.items[numbers[variant_of(frame)]];
        if (profile->functions.items[frame->function].file || !frame->file) continue;
        if (function->file && function->line <= frame->line) continue;
        function->file = frame->file;
        function->line = frame->line;
    }
    return true;
}

bool tl_export_prepare(tl_arena *arena, const tl_profile *profile, tl_export *export) {
    *export = (tl_export){.profile = profile};
    if (tl_profile_is_empty(profile))
        return TL_FAIL(arena->diag, nothing_to_export, tl_metric_describe(profile->metric)->name);
    export->program =
        tl_program_name(arena, profile->parts.count ? profile->parts.items[0].command_line : "");
    return export->program && survey_moments(arena, export) && survey_samples(arena, export) &&
           number_functions(arena, export);
}

bool tl_next_span(tl_span_reader *reader, tl_span *span) {
    if (reader->sample == reader->thread->sample_count) return false;
    const tl_profile *profile = reader->export->profile;
    const tl_u32_array *pauses = &reader->export->pauses;
    const tl_sample *sample = &profile->all_samples.items[reader->thread->samples[reader->sample]];
    if (reader->sample + 2 * (size_t)TL_PREFETCH_STEPS < reader->thread->sample_count) {
        const uint32_t *coming = reader->thread->samples + reader->sample + TL_PREFETCH_STEPS;
        __builtin_prefetch(&profile->all_samples.items[coming[TL_PREFETCH_STEPS]]);
        tl_prefetch_stack(profile, profile->all_samples.items[*coming].stack);
    }
    uint32_t first = sample->first + reader->moments_done, count = sample->count - reader->moments_done;
    while (reader->pause < pauses->count && pauses->items[reader->pause] <= first) reader->pause++;
    if (reader->pause < pauses->count) count = TL_MIN(count, pauses->items[reader->pause] - first);
    *span = (tl_span){moment_start(profile, first), tl_moments_weight(profile, first, count), sample->stack};
    reader->moments_done += count;
    if (reader->moments_done == sample->count) {
        reader->moments_done = 0;
        reader->sample++;
    }
    return true;
}
