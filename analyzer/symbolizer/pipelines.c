#include "analyzer/symbolizer/pipelines.h"

#include "analyzer/symbolizer/call_matches.h"
#include "dotnet/fsharp.h"

enum {
    NO_PIPELINE = TL_NONE - 1,
    MOST_STAGES = 64,
    FARTHEST_EVIDENCE = 64 // Frames.
};

typedef struct {
    const tl_call *call;
    uint32_t line, end_line; // 0 when not known.
    bool approximate;
} stage;

struct tl_pipeline {
    TL_ARRAY(stage) stages; // In the order of their calls.
    bool calls_other_libraries;
};

static uint32_t last_line_of(const tl_method *method, const tl_closure *closure, uint32_t line) {
    for (uint32_t row = closure->first_method; row < closure->end_method; row++) {
        tl_method_points points = tl_points_of(method->symbols, row);
        TL_EACH(const tl_sequence_point, point, &points) line = TL_MAX(line, point->end_line);
    }
    return line;
}

// Its lines stay 0 unless it takes a closure that is written in the statement.
static stage stage_of(const tl_method *method, const tl_sequence_point *statement, const tl_call *call) {
    const char *name = call->closure.name;
    uint32_t line = name ? tl_line_in_closure_name(name, strlen(name)) : 0;
    if (line < statement->line || line > statement->end_line) return (stage){.call = call};
    return (stage){.call = call,
                   .line = line,
                   .end_line = TL_MIN(last_line_of(method, &call->closure, line), statement->end_line)};
}

// Stages without a closure are taken to have a line each, after line `before` and up to `last`.
static void count_lines(stage *stages, size_t count, uint32_t before, uint32_t last) {
    if (last < before || count > last - before) return;
    for (size_t i = 0; i < count; i++) {
        stages[i].line = stages[i].end_line = before + 1 + (uint32_t)i;
        stages[i].approximate = count < last - before;
    }
}

static void place_remaining_stages(tl_pipeline *pipeline, const tl_sequence_point *statement) {
    stage *stages = pipeline->stages.items;
    uint32_t before = statement->line;
    for (size_t first = 0, next = 0; first < pipeline->stages.count; first = ++next) {
        while (next < pipeline->stages.count && !stages[next].line) next++;
        bool is_end = next == pipeline->stages.count;
        uint32_t last = is_end ? statement->end_line : stages[next].line - 1;
        // With no closure before them to count from, only an exact fit shows that there is a pipeline.
        if (first || next - first == last - before) count_lines(stages + first, next - first, before, last);
        if (!is_end) before = stages[next].end_line;
    }
}

static bool add_stages(tl_methods *methods, tl_method *method, const tl_sequence_point *statement,
                       tl_pipeline *pipeline) {
    // Hidden code at the method's start belongs to its first line, wherever that is.
    tl_il_range range = {statement == method->first_point ? 0 : statement->il_offset,
                         tl_end_of_statement(method->points, statement->il_offset)};
    tl_call_span calls = tl_calls_within(tl_il_of(methods, method), range);
    TL_EACH(const tl_call, call, &calls) {
        if (!call->name || tl_point_at(method->points, call->il_offset) != statement) continue;
        stage found = call->is_virtual ? (stage){0} : stage_of(method, statement, call);
        bool is_stage =
            strcmp(call->name, ".ctor") != 0 && (found.line || tl_is_collection_module(call->type));
        pipeline->calls_other_libraries |= !is_stage && call->method == TL_NONE;
        if (is_stage && pipeline->stages.count < MOST_STAGES &&
            !TL_PUSH(methods->scratch, &pipeline->stages, found))
            return false;
    }
    place_remaining_stages(pipeline, statement);
    return tl_ok(methods->scratch->diag);
}

// NULL unless the frame is on the first line of an F# statement of several.
static const tl_sequence_point *long_statement_at(const tl_method *method, const tl_frame *frame) {
    if (!method || !method->is_fsharp) return NULL;
    TL_EACH(const tl_sequence_point, point, &method->points) {
        if (point->line == frame->line && point->end_line > point->line) return point;
    }
    return NULL;
}

// An index of `all`, or NO_PIPELINE. TL_NONE on failure.
static uint32_t read_pipeline(tl_methods *methods, tl_pipelines *pipelines, const tl_frame *frame) {
    tl_method *method = tl_method_of_function(methods, frame->function);
    const tl_sequence_point *statement = long_statement_at(method, frame);
    tl_pipeline pipeline = {0};
    if (statement && !add_stages(methods, method, statement, &pipeline)) return TL_NONE;
    if (!pipeline.stages.count) return NO_PIPELINE;
    return TL_PUSH(methods->scratch, &pipelines->all, pipeline) ? (uint32_t)pipelines->all.count - 1
                                                                : TL_NONE;
}

static uint32_t pipeline_at(tl_methods *methods, tl_pipelines *pipelines, uint32_t frame) {
    while (pipelines->by_frame.count <= frame)
        if (!TL_PUSH(methods->scratch, &pipelines->by_frame, TL_NONE)) return TL_NONE;
    if (pipelines->by_frame.items[frame] == TL_NONE)
        pipelines->by_frame.items[frame] =
            read_pipeline(methods, pipelines, &methods->profile->frames.items[frame]);
    return pipelines->by_frame.items[frame];
}

static bool is_closure_of(const stage *candidate, const tl_function *function) {
    const char *closure = candidate->call->closure.name,
               *at = closure ? strstr(function->name, closure) : NULL;
    return at && at > function->name && at[-1] == '+' && strchr(".[", at[strlen(closure)]);
}

// The first stage that a function may belong to. As a number, it is kept in a map.
typedef union {
    struct {
        uint8_t position_plus_one; // 0 if there is none.
        bool is_only;
        bool steps_sequence;
    };
    uint32_t number;
} stage_match;

static stage_match match_stages(const tl_pipeline *pipeline, const tl_function *function) {
    stage_match match = {.number = 0};
    size_t count = 0;
    tl_callee callee = tl_callee_of(function);
    TL_EACH(const stage, candidate, &pipeline->stages) {
        if ((is_closure_of(candidate, function) ||
             tl_match_call(candidate->call, &callee) != TL_MATCH_NONE) &&
            !count++)
            match.position_plus_one = (uint8_t)(candidate - pipeline->stages.items + 1);
    }
    match.is_only = count == 1;
    match.steps_sequence = tl_steps_sequence(function);
    return match;
}

// Running out of memory leaves the error in the diag.
static stage_match stage_running(tl_methods *methods, tl_pipelines *pipelines, uint32_t pipeline,
                                 uint32_t function) {
    stage_match match = {.number = tl_map_get(&pipelines->stages_by_function, tl_pair(pipeline, function))};
    if (match.number != TL_NONE) return match;
    match = match_stages(&pipelines->all.items[pipeline], &methods->profile->functions.items[function]);
    tl_map_put(methods->scratch, &pipelines->stages_by_function, tl_pair(pipeline, function), match.number);
    return match;
}

// Work that no frame explains is most likely for the one stage that has a closure.
static const stage *only_stage_with_closure(const tl_pipeline *pipeline) {
    const stage *found = NULL;
    size_t count = 0;
    TL_EACH(const stage, candidate, &pipeline->stages) {
        if (candidate->call->closure.name && !count++) found = candidate;
    }
    return count == 1 && !pipeline->calls_other_libraries ? found : NULL;
}

// The outermost frame that belongs to a stage decides, since stages use each other's functions. But a lazy
// stage calls the one before it, and a closure leaves no doubt. The search ends at the user's next frame.
static const stage *find_stage(tl_methods *methods, tl_pipelines *pipelines, uint32_t pipeline,
                               const tl_stack_frame *frames, size_t position, bool *is_sure) {
    const tl_profile *profile = methods->profile;
    stage_match found = {.number = 0};
    for (size_t i = position; i-- > 0 && position - i <= FARTHEST_EVIDENCE;) {
        uint32_t function = profile->frames.items[frames[i].frame].function;
        bool is_own = profile->functions.items[function].file != NULL;
        stage_match match = stage_running(methods, pipelines, pipeline, function);
        if (match.position_plus_one && (!found.position_plus_one || is_own || match.steps_sequence))
            found = match;
        if (is_own && i + 1 == position && !found.position_plus_one) return NULL;
        if (is_own) break;
    }
    *is_sure = found.is_only;
    const tl_pipeline *stages = &pipelines->all.items[pipeline];
    return found.position_plus_one ? &stages->stages.items[found.position_plus_one - 1]
                                   : only_stage_with_closure(stages);
}

// TL_NONE on failure.
static uint32_t move_frame(tl_methods *methods, tl_pipelines *pipelines, uint32_t frame, const stage *to,
                           bool is_sure) {
    // Unless the capture says what was inlined, the stages before a lazy one may be running inside it.
    bool may_hide_stages = !methods->trace->inlining.trees.count && tl_is_lazy_module(to->call->type);
    bool approximate = to->approximate || !is_sure || may_hide_stages;
    uint32_t *known =
        tl_map_at(methods->scratch, &pipelines->moved_frames, tl_pair(frame, to->line << 1 | approximate));
    if (!known || *known != TL_NONE) return known ? *known : TL_NONE;
    tl_frame moved = methods->profile->frames.items[frame];
    moved.line = to->line;
    moved.approximate |= approximate;
    return *known = tl_profile_add_frame(methods->profile, moved);
}

bool tl_move_to_stages(tl_methods *methods, tl_pipelines *pipelines, tl_stack_frames *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        uint32_t *frame = &stack->items[i].frame, pipeline = pipeline_at(methods, pipelines, *frame);
        if (pipeline == NO_PIPELINE) continue;
        if (pipeline == TL_NONE) return false;
        bool is_sure = false;
        const stage *found = find_stage(methods, pipelines, pipeline, stack->items, i, &is_sure);
        if (found && found->line &&
            (*frame = move_frame(methods, pipelines, *frame, found, is_sure)) == TL_NONE)
            return false;
    }
    return tl_ok(methods->scratch->diag);
}
