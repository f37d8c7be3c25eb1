// What the store's own files share.
#pragma once

#include "model/type_table.h"
#include "readers/symbols/formats/calls.h"
#include "readers/symbols/formats/inlined_names.h"
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/places.h"
#include "readers/symbols/store.h"

typedef struct {
    tl_module module;
    bool sought_image, sought_symbols, judged, sought_assembly;
    const char *image_origin; // NULL when the assembly's file was not found.
    const char *other_build;  // A file of the assembly's name that is from another build, or NULL.
    tl_pe image;
    tl_metadata *metadata; // Opened when it is first needed.
    tl_call_targets call_targets;
    TL_ARRAY(tl_method_il) ils; // Of the methods that have been read.
    tl_map il_by_method;
    tl_symbols symbols;
    tl_assembly *assembly;
    bool sought_types;
    const tl_type_table *types;
} tl_stored_module;

typedef struct {
    const tl_symbols *symbols;
    const tl_document *document;
    bool ambiguous; // Builds that are analysed together compiled different files at this path.
    tl_source *source;
} tl_stored_document;

struct tl_symbol_store {
    tl_arena *arena;
    tl_places places;
    tl_string_array programs; // Recorded paths of files that may be single-file apps.

    tl_intern_table module_keys, document_paths;
    TL_ARRAY(tl_stored_module *) modules;
    TL_ARRAY(tl_stored_document) documents;

    bool sought_inlined_names;
    tl_inlined_names inlined_names;
};

// NULL when the diag holds an error.
tl_stored_module *tl_stored_module_of(tl_symbol_store *store, const tl_module *module);
// NULL when the module's assembly is not found, or the diag holds an error.
tl_stored_module *tl_module_with_image(tl_symbol_store *store, const tl_module *module);
// "Shop.dll"
const char *tl_image_name(tl_arena *arena, const tl_module *module);
// Looks for the document's file, and leaves it unsplit. False when the diag holds an error.
bool tl_search_source(tl_places *places, const tl_document *document, tl_source *source);
