// Finds the Activity that a stop belongs to. The runtime gives a stop the id of the innermost activity of the
// code that stops it. That is another's, or none, when an async method started the activity and its caller
// stops it, as database drivers do. So the name must fit too, and the stop's duration says when it started.
#include "base/units.h"
#include "readers/requests/reader.h"

enum {
    LATEST_START_EVENT = 100 * TL_NS_PER_MS // After its activity has begun, on a machine that is overloaded.
};

typedef struct {
    const tl_request_note *stop;
    size_t index;
    uint64_t distance;
} best_match;

static best_match no_match(const tl_request_note *stop) {
    return (best_match){stop, SIZE_MAX, UINT64_MAX};
}

// Without a duration the id decides, and then the latest start.
static void consider(best_match *best, size_t index, uint64_t activity, int64_t start) {
    const tl_request_note *stop = best->stop;
    int64_t reported = stop->time - stop->number;
    uint64_t distance = (uint64_t)TL_MAX(start, reported) - (uint64_t)TL_MIN(start, reported);
    if (activity == tl_activity_key(&stop->activity)) distance = 0;
    if (start <= stop->time && distance < best->distance) *best = (best_match){stop, index, distance};
}

static void finish_job(tl_request_reader *reader, size_t index, int64_t time) {
    tl_u32_array *jobs = &reader->running_jobs;
    tl_open_request *job = &reader->open.items[jobs->items[index]];
    job->end = time;
    job->has_ended = true;
    jobs->items[index] = jobs->items[--jobs->count];
}

// A stop within another request is of an activity nested in that, unless the name is the request's own.
void tl_end_job(tl_request_reader *reader, tl_open_request *around, const tl_request_note *stop) {
    const char *name = reader->texts.items + stop->text;
    if (around && (around->activity != tl_activity_key(&stop->activity) || around->is_http ||
                   strcmp(tl_text_string(&around->name), name) != 0))
        return;
    if (!around && !stop->number) return;
    best_match best = no_match(stop);
    size_t count = reader->running_jobs.count;
    for (size_t i = count; i-- > 0 && count - i <= TL_MOST_SEARCHED && best.distance;) {
        tl_open_request *job = &reader->open.items[reader->running_jobs.items[i]];
        if (around ? job == around : strcmp(tl_text_string(&job->name), name) == 0)
            consider(&best, i, job->activity, job->start);
    }
    // One that started before the recording has no start to match.
    if (best.distance <= LATEST_START_EVENT) finish_job(reader, best.index, stop->time);
}

void tl_end_nested_activity(const tl_request_reader *reader, tl_open_request *around,
                            const tl_request_note *stop) {
    const char *text = reader->texts.items + stop->text;
    uint32_t name = tl_intern_find(&reader->log->names, text, strlen(text));
    best_match best = no_match(stop);
    size_t count = around->calls.count;
    for (size_t i = count; i-- > 0 && count - i <= TL_MOST_SEARCHED && best.distance;) {
        const tl_open_call *open = &around->calls.items[i];
        if (open->activity && open->call.kind == TL_CALL_ACTIVITY &&
            (open->call.name == name || name == TL_NONE))
            consider(&best, i, open->activity, open->call.start);
    }
    if (best.index == SIZE_MAX || (name == TL_NONE && best.distance)) return;
    around->calls.items[best.index].call.end = stop->time;
    around->calls.items[best.index].activity = 0;
}
