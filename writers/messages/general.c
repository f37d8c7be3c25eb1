// Messages of the layers that every domain uses.
#include "writers/messages/wording.h"

TL_WARNING(too_many_warnings, TOO_MANY_WARNINGS, "further warnings like these are left out.");
TL_ERROR(damage_refused, DAMAGED_INPUT, "{damage} Leave out --strict to accept that.");
TL_WARNING(unreadable_file_skipped, FILE_SKIPPED, "{error}");
