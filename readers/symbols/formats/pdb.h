// Portable PDBs.
#pragma once

#include "model/symbols.h"

// Fills in the symbols, which borrow the bytes, if the file is the PDB with this id; otherwise says why not.
// When there is no memory the result is TL_SYMBOLS_DAMAGED, and the diag holds the error.
tl_symbol_status tl_read_pdb(tl_arena *arena, tl_bytes file, const uint8_t *pdb_guid, tl_symbols *symbols);
// False when the PDB does not hold the document's source, or it is damaged.
bool tl_embedded_source(tl_arena *arena, const tl_document *document, tl_bytes *source);
// Where Source Link says the document is published; NULL when it does not.
const char *tl_source_link_url(tl_arena *arena, const tl_symbols *symbols, const char *path);
