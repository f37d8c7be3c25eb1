// Messages about heap snapshots.
#include "writers/messages/wording.h"

TL_ERROR(no_type_but_similar, NO_MATCH,
         "{snapshot} has no live object of a type that matches \"{pattern}\". Did you mean {similar}?");
TL_ERROR(no_type_matches, NO_MATCH,
         "{snapshot} has no live object of a type that matches \"{pattern}\". `tracelift heap -n 0` lists "
         "the types.");
TL_WARNING(gcdump_node_limit, NODE_LIMIT,
           "{file} has {nodes:count} nodes, and dotnet-gcdump stops at ten million (10,000,000) without "
           "saying so: the heap was probably larger. `tracelift snapshot` has no such limit.");
TL_ERROR(gcdump_version, UNSUPPORTED_FORMAT,
         "{file} is .gcdump version {version}, and tracelift reads versions 9 and 10. Take the snapshot "
         "again with `tracelift snapshot`.");
TL_WARNING(gcdump_end_cut_off, CUT_OFF,
           "{file} is cut off at byte {offset:count}. Its graph is whole, but if it was sampled, totals are "
           "too low.");
TL_WARNING(gcdump_end_damaged, DAMAGED_BLOCKS,
           "{file} is damaged before byte {offset:count}. Its graph is whole, but if it was sampled, totals "
           "are too low.");
TL_WARNING(unnamed_types, UNNAMED_TYPES,
           "{snapshot} does not name all its types, which show as Type(0x…). While another session is open, "
           "the runtime names a type only once: give the earlier snapshots too, or their folder.");
TL_WARNING(
    gcdump_unnamed_types, UNNAMED_TYPES,
    "{file} does not name all its types, which show as in \"{example}\" and cannot be compared. NativeAOT "
    "has no names, and otherwise another tracing session was open: `tracelift snapshot` works beside one.");
TL_ERROR(gate_needs_snapshots, NO_DATA,
         "--fail-on cannot check for leaks, because that takes two whole snapshots and {input} has "
         "{count}. Let the program work, and take another with `tracelift snapshot`.");
TL_ERROR(gate_needs_names, NO_DATA,
         "--fail-on cannot check for leaks, because the types that have no name in {input} grew by "
         "{growth:bytes}. Take the snapshots again with `tracelift snapshot`.");
TL_WARNING(
    gate_out_of_reach, TOO_FEW_SNAPSHOTS,
    "high confidence takes four whole snapshots and there are {count}, so --fail-on high cannot fail.");
TL_WARNING(too_few_snapshots, TOO_FEW_SNAPSHOTS,
           "growth needs two whole snapshots, so no leak can be found.");
TL_WARNING(
    no_suspect_lines, NO_LINES,
    "there are suspects, but none has a source line. Give the build's output folder with --symbols, or "
    "leave out --format to see them.");
TL_WARNING(snapshot_given_twice, DUPLICATE_CAPTURE,
           "{snapshot} is given twice. That counts as a step without growth, which hides a leak.");
TL_ERROR(
    gate_on_repeat, NO_DATA,
    "--fail-on cannot check for leaks, because the last two snapshots are both {snapshot}. Give each once.");
TL_WARNING(no_type_left, NO_MATCH, "--focus and --ignore leave no type.");
TL_ERROR(
    dominators_of_incomplete, NO_DATA,
    "{snapshot} is incomplete, so what each object retains is not known. Leave out --dominators, or take the "
    "snapshot again.");
TL_WARNING(types_file_damaged, SYMBOLS_DAMAGED,
           "{file} is damaged, so some fields may have no names. Copy it again.");
TL_WARNING(type_tables_not_stored, TYPES_NOT_STORED, "fields may have no names on another machine: {cause}");
