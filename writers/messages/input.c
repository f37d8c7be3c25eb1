// Messages about input files, their containers and their formats.
#include "writers/messages/wording.h"

TL_WARNING(payload_not_decoded, PAYLOAD_NOT_DECODED,
           "{file} has events that do not fit the description of their fields, first {provider}/{event}. "
           "Their payloads are shown in hexadecimal, as {field}.");
TL_WARNING(manifest_damaged, DAMAGED_MANIFEST,
           "{file} is damaged, so the recording's format version is not known.");
TL_WARNING(capture_damaged, DAMAGED_BLOCKS,
           "{file} is damaged: {damaged_bytes:bytes} of {bytes:bytes} could not be read, and the events and "
           "stacks there are missing.");
TL_WARNING(events_lost, EVENTS_LOST,
           "{file} lost {lost:count} of {events:count} events, so totals are too low.");
TL_WARNING(events_lost_in_kernel, EVENTS_LOST,
           "{file} lost {lost:count} of {events:count} events, so totals are too low. The kernel's buffer "
           "was full: record at a lower rate.");
TL_WARNING(events_lost_in_runtime, EVENTS_LOST,
           "{file} lost {lost:count} of {events:count} events, so totals are too low. The runtime's buffer "
           "was full: record with a larger one, or with fewer providers.");
TL_WARNING(pprof_of_cut_recording, CUT_OFF,
           "{file} was made from a recording that was cut off or damaged, so its amounts may be too low.");
TL_WARNING(pprof_of_lossy_recording, EVENTS_LOST,
           "{file} was made from a recording that lost events, so its amounts may be too low.");
TL_WARNING(cut_loses_ending, CUT_OFF,
           "{file} is cut off at byte {offset:count}, {time:duration} into the recording. The {events:count} "
           "events before that are used; only its ending is missing.");
TL_WARNING(cut_loses_events, CUT_OFF,
           "{file} is cut off at byte {offset:count}, {time:duration} into the recording. The {events:count} "
           "events before that are used; later ones are missing.");
TL_WARNING(
    cut_loses_no_names, CUT_OFF,
    "{file} is cut off at byte {offset:count}, {time:duration} into the recording. The {events:count} events "
    "before that are used; later ones are missing. Names come from another capture of the process.");
TL_WARNING(cut_loses_names, CUT_OFF,
           "{file} is cut off at byte {offset:count}, {time:duration} into the recording. The {events:count} "
           "events before that are used; later ones are missing, and so are the names of methods compiled "
           "before the recording began, which come last.");
TL_WARNING(file_too_large, FILE_TOO_LARGE,
           "{file} is over {limit:bytes}, the most that tracelift reads of such a file, and is left out.");
