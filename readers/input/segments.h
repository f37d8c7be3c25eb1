// A flight recording keeps each growing capture as a folder of segments, which are compressed nettrace files.
// They are read as one stream, which pauses at the end of each: see `next_segment` in tl_stream.
#pragma once

#include "base/os/file.h"
#include "readers/input/stream.h"

#define TL_TRACE_SEGMENTS "trace.segments"
#define TL_SAMPLE_SEGMENTS "samples.segments"
#define TL_SEGMENT_ENDING ".nettrace.zst"

typedef struct {
    uint64_t number;
    tl_bytes compressed;
} tl_segment;

typedef TL_ARRAY(tl_segment) tl_segment_array;

bool tl_is_segment_folder(const char *path);
// The length of the path of the folder that holds it; 0 if it is no segment.
size_t tl_segment_folder_length(const char *path);
uint64_t tl_segment_number(const char *path);

// The folder as if it were a file: it has the size of all segments, and changes when any of them does.
tl_file_info tl_segment_folder_info(tl_arena *scratch, const char *path);
// Maps them all at once, so that a recorder that goes on deleting them takes nothing away.
bool tl_map_segments(tl_arena *arena, const char *folder, tl_segment_array *segments);

// `position` is that of the archive that held them, or NULL. Returns NULL on failure.
tl_stream *tl_join_segments(tl_arena *arena, const char *name, tl_segment_array segments,
                            tl_file_position *position);
void tl_end_segments(tl_stream *joined);
