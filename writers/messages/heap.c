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
