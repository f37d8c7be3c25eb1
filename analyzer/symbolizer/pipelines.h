// An optimised F# build makes one statement of a whole pipeline, so all its time would be on its first line.
// The closure that a stage is given names the stage's line, and the frames above tell which stage was
// running.
#pragma once

#include "analyzer/symbolizer/address_frames.h"

typedef struct tl_pipeline tl_pipeline;

// A zeroed one is ready.
typedef struct {
    TL_ARRAY(tl_pipeline) all;
    tl_u32_array by_frame;
    tl_map stages_by_function; // By pipeline and function.
    tl_map moved_frames;
} tl_pipelines;

// Moves each frame that is on a pipeline's first line to the line of its stage. False on failure.
bool tl_move_to_stages(tl_methods *methods, tl_pipelines *pipelines, tl_stack_frames *stack);
