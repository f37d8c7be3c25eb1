// The flight recorder, and how a program ended.
#include "writers/messages/wording.h"

TL_WARNING(
    session_interrupted, SESSION_INTERRUPTED,
    "the program's events were interrupted for a while, as happens when tracelift is stopped. Those of that "
    "time are missing.");
TL_WARNING(lock_events_off, LOCK_EVENTS_OFF,
           "lock waits are missing from {time:duration} on. The program keeps starting threads that wait, "
           "and before .NET 11 their events would have made it grow.");
TL_WARNING(exception_events_off, EXCEPTION_EVENTS_OFF,
           "exceptions are missing from {time:duration} on. The program keeps starting threads that throw, "
           "and before .NET 11 their events would have made it grow.");
TL_WARNING(program_grows, PROGRAM_GROWS,
           "the program keeps starting threads that send events which this recording needs. Before .NET 11 "
           "the runtime keeps 0.6 KB of each, so it grows for as long as it is recorded.");
TL_WARNING(none_while_on, NO_SAMPLES,
           "{file} has no {events}, but their events had been turned off, so there may have been some.");
TL_WARNING(span_not_saved, SPAN_NOT_SAVED, "a trigger fired, but its span was not saved whole: {reason}");
TL_WARNING(
    recording_crashed, RECORDING_CRASHED,
    "{recording} is one of several recordings, and its program crashed. Give that folder alone to see why.");
TL_ERROR(pipe_has_no_end, USAGE,
         "a negative --from or --to reads {file} twice here, so save it to a file first.");
