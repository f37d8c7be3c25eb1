#include "library/processes.h"

#include "base/text.h"
#include "base/units.h"
#include "library/entries.h"

#include <math.h>

// For corrections of the wall clock between two captures.
static const double BOOT_TIME_ALLOWANCE_NS = 60.0 * TL_NS_PER_SECOND;

typedef struct {
    uint32_t id;           // As the process knows itself, so every container has a 1.
    uint32_t pointer_size; // 0 when not known.
    double boot_unix_ns;   // When the monotonic clock started. A suspend makes it later.
    // The manifest that has its id outside the container, and when it started. NULL without one.
    const tl_recording_notes *notes;
} process_identity;

typedef TL_ARRAY(process_identity) identity_array;

static uint32_t stated_id(const tl_catalogue_entry *entry, const tl_recording_notes *notes) {
    if (entry->capture) return entry->capture->process_id;
    if (entry->heaps.snapshots.count) return entry->heaps.snapshots.items[0]->snapshot.process_id;
    return notes ? notes->inner_pid : 0;
}

// False for a capture that says too little: a pprof file, or a .gcdump outside a recording.
static bool identity_of(const tl_catalogue *catalogue, const tl_catalogue_entry *entry,
                        process_identity *identity) {
    const tl_recording_notes *notes = tl_notes_of(catalogue, entry);
    *identity = (process_identity){.id = stated_id(entry, notes)};
    if (notes && notes->pid && notes->inner_pid == identity->id) {
        identity->notes = notes;
        identity->boot_unix_ns = (double)notes->start_unix_ns - (double)notes->start_clock_ns;
    }
    if (entry->capture) {
        identity->pointer_size = entry->capture->pointer_size;
        identity->boot_unix_ns =
            (double)entry->capture->start_unix_ns - (double)entry->capture->start_clock_ns;
    }
    return entry->role != TL_ROLE_PPROF && (entry->capture || identity->notes);
}

static bool are_one_process(const process_identity *a, const process_identity *b) {
    if (a->id != b->id) return false;
    if (a->notes && b->notes)
        return a->notes->pid == b->notes->pid && a->notes->start_ticks == b->notes->start_ticks;
    // Ids repeat across machines and boots, but then the monotonic clock started at another time.
    return (a->pointer_size == b->pointer_size || !a->pointer_size || !b->pointer_size) &&
           fabs(a->boot_unix_ns - b->boot_unix_ns) < BOOT_TIME_ALLOWANCE_NS;
}

static bool assign_process(tl_arena *scratch, identity_array *known, const process_identity *identity,
                           tl_catalogue_entry *entry) {
    uint32_t process = 0;
    while (process < known->count && !are_one_process(&known->items[process], identity)) process++;
    entry->process = process;
    if (entry->heaps.names) entry->heaps.names->capture.process = process;
    return process < known->count || TL_PUSH(scratch, known, *identity);
}

static bool assign_all(tl_catalogue *catalogue, tl_arena *scratch, identity_array *known, bool with_notes) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        process_identity identity;
        if (!identity_of(catalogue, *entry, &identity))
            (*entry)->process = TL_NONE;
        else if ((identity.notes != NULL) == with_notes && !assign_process(scratch, known, &identity, *entry))
            return false;
    }
    return true;
}

// Those with a manifest go first, so that a loose capture cannot join two of them into one.
bool tl_identify_processes(tl_catalogue *catalogue) {
    tl_arena scratch = tl_arena_new(catalogue->arena.diag);
    identity_array known = {0};
    bool ok = assign_all(catalogue, &scratch, &known, true) && assign_all(catalogue, &scratch, &known, false);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_identify_by_neighbour(tl_catalogue *catalogue, const tl_input_file *file) {
    if (file->is_member || tl_is_pipe(file->path)) return true;
    size_t known = catalogue->recordings.count;
    uint32_t recording = tl_recording_of(catalogue, file->path, NULL);
    if (recording != known) return recording != TL_NONE;
    const char *folder = tl_interned_string(&catalogue->recording_places, recording);
    catalogue->recordings.items[recording] =
        (tl_recording_folder){tl_notes_in_folder(&catalogue->arena, folder), .is_named_in_part = true};
    return tl_ok(catalogue->arena.diag);
}
