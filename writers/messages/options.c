// Messages about what was typed on the command line.
#include "writers/messages/wording.h"

TL_WARNING(read_as_percent, READ_AS_PERCENT,
           "{option:flag} {typed} is read as {meant}%, not as {other}%. Write the % sign to be clear.");
TL_WARNING(option_of_other_format, OPTION_UNUSED, "{option:flag} has no effect: it is for {format} files.");
TL_WARNING(filters_unused, OPTION_UNUSED, "the filters have no effect on {file}: it holds every object.");
