// The flight recorder, and how a program ended.
#include "writers/messages/wording.h"

TL_WARNING(
    session_interrupted, SESSION_INTERRUPTED,
    "the program's events were interrupted for a while, as happens when tracelift is stopped. Those of that "
    "time are missing.");
TL_WARNING(
    events_turned_off, EVENTS_TURNED_OFF,
    "the runtime's events for {events} were turned off after {time:duration}, so later ones are missing. "
    "The program keeps starting threads that send them, and before .NET 11 it would have grown with each.");
TL_WARNING(span_not_saved, SPAN_NOT_SAVED, "a trigger fired, but its span was not saved whole: {reason}");
TL_WARNING(
    recording_crashed, RECORDING_CRASHED,
    "{recording} is one of several recordings, and its program crashed. Give that folder alone to see why.");
TL_ERROR(pipe_has_no_end, USAGE,
         "a negative --from or --to reads {file} twice here, so save it to a file first.");
