// Messages about samples, filters and patterns.
#include "writers/messages/wording.h"

TL_WARNING(no_function_but_similar, NO_MATCH,
           "{option:flag} \"{pattern}\" matches no function. Did you mean {similar}?");
TL_WARNING(no_function_matches, NO_MATCH, "{option:flag} \"{pattern}\" matches no function.");
TL_WARNING(no_thread_matches, NO_MATCH,
           "--thread \"{pattern}\" matches no thread. `top --by thread --metric wall` lists them.");
TL_ERROR(empty_time_range, USAGE, "--from must be before --to.");
TL_ERROR(invalid_pattern, USAGE,
         "{option:flag} \"{pattern}\" is not a valid pattern: {reason} at character {offset}. Put \\Q before "
         "it to match the text as it is.");
TL_ERROR(
    slow_pattern, LIMIT_EXCEEDED,
    "{option:flag} \"{pattern}\" backtracks too much. Remove repetition inside repetition, such as (a+)+.");
TL_WARNING(busy_estimated, BUSY_ESTIMATED,
           "{file}: this runtime marked running threads as waiting, as .NET 9 does, so CPU time is an "
           "estimate made from the frames. A wait in a native call, or for a lock when contention was not "
           "recorded, may count as CPU.");
TL_WARNING(waits_unwatched, WAITS_UNWATCHED,
           "{file}: threads switched too often to follow them all the time without slowing the program. The "
           "waits of {time:duration} are missing, and --metric wall shows that time as [not watched].");
TL_WARNING(no_thread_waited, NO_SAMPLES,
           "no thread was blocked, apart from those that had no work. --metric wall shows these too.");
TL_WARNING(several_sampled_processes, SEVERAL_PROCESSES,
           "{file} holds several processes, and only {pid} is shown. --pid picks another: {others}{more}.");
TL_WARNING(no_file_matches, NO_MATCH, "--file \"{pattern}\" matches no file with samples, such as {file}.");
TL_WARNING(
    no_lines_without_symbols, NO_SYMBOLS,
    "there are no lines, because no matching PDB was found for {modules}. Give the build's output folder "
    "with --symbols; `tracelift info` lists each module.");
TL_WARNING(no_own_lines, NO_LINES,
           "no sample is under a line of your own code. `tracelift top` shows where they are.");
