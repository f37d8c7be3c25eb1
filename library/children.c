#include "library/children.h"

#include "base/os/file.h"
#include "base/text.h"
#include "library/catalogue_state.h"

static bool list_child_folders(const tl_catalogue *catalogue, tl_arena *arena, tl_intern_table *folders) {
    for (uint32_t i = 0; i < catalogue->recordings.count; i++) {
        const tl_recording_notes *notes = catalogue->recordings.items[i].notes;
        const char *place = tl_interned_string(&catalogue->recording_places, i);
        if (notes && notes->is_child && tl_intern_string(arena, folders, place) == TL_NONE) return false;
    }
    return true;
}

// The length of the parent's folder in the name of a child's capture; SIZE_MAX for any other capture.
static size_t parent_length(const tl_intern_table *child_folders, const char *name) {
    if (tl_intern_find(child_folders, name, tl_os_folder_length(name)) == TL_NONE) return SIZE_MAX;
    size_t length = SIZE_MAX;
    for (const char *at = name; (at = strstr(at, TL_CHILDREN_FOLDER "/")); at++) length = (size_t)(at - name);
    return length;
}

// The processes ran side by side, so the run is as long as the longest.
static void join(tl_part *run, const tl_part *child) {
    run->duration = TL_MAX(run->duration, child->duration);
    run->lost_events += child->lost_events;
    run->tracer_ns += child->tracer_ns;
    run->complete &= child->complete;
    run->from_allocation_ticks |= child->from_allocation_ticks;
}

// A child's parts follow its parent's. The parts may be a cached profile's, so they are not changed in place.
static bool join_parts(tl_arena *arena, const tl_intern_table *child_folders, tl_profile *profile) {
    const tl_part *parts = profile->parts.items;
    size_t count = profile->parts.count;
    memset(&profile->parts, 0, sizeof profile->parts);
    for (size_t i = 0; i < count; i++) {
        size_t length = parent_length(child_folders, parts[i].name);
        if (i && length != SIZE_MAX && strncmp(parts[i - 1].name, parts[i].name, length) == 0)
            join(&TL_LAST(&profile->parts), &parts[i]);
        else if (!TL_PUSH(arena, &profile->parts, parts[i]))
            return false;
    }
    return true;
}

bool tl_query_profile_by_run(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *request,
                             tl_profile *profile) {
    tl_intern_table child_folders = {0}; // The query may free the manifests.
    return list_child_folders(catalogue, arena, &child_folders) &&
           tl_query_profile(catalogue, arena, request, profile) &&
           (!child_folders.entries.count || join_parts(arena, &child_folders, profile));
}
