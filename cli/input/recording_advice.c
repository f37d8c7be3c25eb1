#include "cli/input/recording_advice.h"

#include "base/text.h"
#include "recorder/recording/recording.h"

#include <unistd.h>

const char *tl_where_samples_are(tl_arena *arena, const char *path) {
    const char *file = tl_base_name(path);
    if (strcmp(file, TL_TRACE_FILE) != 0) return NULL;
    int length = (int)(file - path);
    const char *samples = tl_format(arena, "%.*s" TL_SAMPLES_FILE, length, path);
    if (!samples || access(samples, F_OK) != 0) return NULL;
    return tl_format(
        arena,
        "has no samples: the kernel took them, and they are in %s. Give the recording's folder instead.",
        samples);
}

// A capture does not say which keywords were on, so "not recorded" looks the same as "did not happen".
const char *tl_how_to_record(tl_metric metric) {
    if (metric == TL_METRIC_ALLOC)
        return "has no allocation samples. To get them, use `tracelift record --alloc`, or "
               "`dotnet-trace collect " TL_RUNTIME_PROVIDER_FLAG ":0x20019:5`.";
    if (metric == TL_METRIC_EXCEPTIONS)
        return "has no exceptions: none was thrown, or they were not recorded. To get them, use `tracelift "
               "record`, "
               "or `dotnet-trace collect " TL_RUNTIME_PROVIDER_FLAG ":0x28018:5`.";
    return "has no waits for a lock: there were none, or they were not recorded. To get them, use `tracelift "
           "record`, "
           "or `dotnet-trace collect " TL_RUNTIME_PROVIDER_FLAG ":0x24018:5`.";
}
