// The warnings that a recording keeps in its manifest, because they say what it lacks and its captures
// cannot.
#pragma once

#include "base/message.h"

#include <string.h>

// Each code, and whether it bears on the heap snapshots too.
// clang-format off
#define TL_KEPT_WARNINGS(X) \
    X(RUNTIME_SAMPLER, false) X(SYSTEM_TIME, false) X(SAMPLER_THROTTLED, false) X(NAMES_NOT_TAKEN, false) \
    X(PROGRAM_CRASHED, false) X(OTHER_PROCESSES, true) X(SNAPSHOT_FAILED, true) X(NO_SNAPSHOTS, true) \
    X(DIED_IN_SNAPSHOT, true) X(CHILD_PROCESSES, true) X(CHILD_NOT_RECORDED, true) \
    X(SESSION_INTERRUPTED, false) X(LOCK_EVENTS_OFF, false) X(EXCEPTION_EVENTS_OFF, false) \
    X(PROGRAM_GROWS, true)
// clang-format on

#define TL_KEPT_ENUMERATOR(code, is_about_heap) TL_KEPT_##code,
typedef enum {
    TL_KEPT_WARNINGS(TL_KEPT_ENUMERATOR) TL_KEPT_WARNING_COUNT
} tl_kept_warning;

// One for each, in writers/messages/. Their arguments are the recording, and the stored text.
extern const tl_message_kind tl_kept_warning_kinds[TL_KEPT_WARNING_COUNT];

// TL_KEPT_WARNING_COUNT for a code that is not kept.
static inline tl_kept_warning tl_kept_warning_of(const char *code) {
    size_t index = 0;
    while (index < TL_KEPT_WARNING_COUNT && strcmp(code, tl_kept_warning_kinds[index].code) != 0) index++;
    return (tl_kept_warning)index;
}
