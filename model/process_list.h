// The .NET processes that can be recorded.
#pragma once

#include "base/array.h"

typedef struct {
    int64_t pid;
    const char *name, *command_line;
    const char *runtime_version; // NULL when it is not known.
} tl_listed_process;

typedef TL_ARRAY(tl_listed_process) tl_process_list;
