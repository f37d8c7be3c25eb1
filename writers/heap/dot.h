#pragma once

#include "base/output.h"
#include "model/heap_results.h"

// The object graph, for Graphviz. Objects of a snapshot that is not `complete` show only their own size.
void tl_write_retention_dot(tl_output *out, const tl_retention *retention, bool complete);
