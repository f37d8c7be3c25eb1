// The files in a zip or tar archive, one after the other, without unpacking or seeking.
#pragma once

#include "readers/input/stream.h"

// `path` is the member's path in the archive. Neither argument outlives the call.
typedef bool (*tl_member_visitor)(void *context, const char *path, tl_stream *member);

// Damage to the archive itself is left in the stream's `problem`.
bool tl_visit_archive(tl_stream *stream, tl_member_visitor visit, void *context);
