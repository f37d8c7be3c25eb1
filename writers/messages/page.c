// Messages about the HTML report.
#include "writers/messages/wording.h"

TL_WARNING(page_lacks_symbols, NO_SYMBOLS,
           "no matching PDB was found for {modules}, so that code has no source lines. Give the build's "
           "output folder with --symbols.");
