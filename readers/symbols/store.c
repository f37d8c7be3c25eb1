#include "base/text.h"
#include "dotnet/ownership.h"
#include "readers/symbols/formats/assembly.h"
#include "readers/symbols/formats/bundle.h"
#include "readers/symbols/formats/pdb.h"
#include "readers/symbols/store_state.h"

enum {
    LONGEST_NAME = 255
};

tl_symbol_store *tl_symbol_store_new(tl_arena *arena) {
    tl_symbol_store *store = TL_NEW(arena, tl_symbol_store, 1);
    if (store) *store = (tl_symbol_store){.arena = arena, .places = {.arena = arena, .root = ""}};
    return store;
}

bool tl_symbol_store_add_symbols(tl_symbol_store *store, const char *folder_or_file) {
    return TL_PUSH(store->arena, &store->places.symbols.roots, folder_or_file);
}

bool tl_symbol_store_add_sources(tl_symbol_store *store, const char *folder) {
    return TL_PUSH(store->arena, &store->places.sources.roots, folder);
}

bool tl_symbol_store_add_capture(tl_symbol_store *store, const char *path) {
    return tl_places_add_capture(&store->places, path);
}

bool tl_symbol_store_add_member(tl_symbol_store *store, const tl_input *input) {
    return tl_places_add_member(&store->places, input);
}

void tl_symbol_store_set_root(tl_symbol_store *store, const char *root) {
    store->places.root = root;
}

static bool has_id(const tl_module *module) {
    static const uint8_t none[sizeof module->pdb_guid] = {0};
    return memcmp(module->pdb_guid, none, sizeof none) != 0;
}

tl_stored_module *tl_stored_module_of(tl_symbol_store *store, const tl_module *module) {
    tl_arena *arena = store->arena;
    char key[sizeof module->pdb_guid + LONGEST_NAME];
    size_t length = strnlen(module->name, LONGEST_NAME);
    memcpy(key, module->pdb_guid, sizeof module->pdb_guid);
    memcpy(key + sizeof module->pdb_guid, module->name, length);
    uint32_t index = tl_intern(arena, &store->module_keys, key, sizeof module->pdb_guid + length);
    if (index == TL_NONE || !tl_ok(arena->diag)) return NULL;
    if (index < store->modules.count) return store->modules.items[index];

    tl_stored_module *stored = TL_NEW(arena, tl_stored_module, 1);
    if (!stored) return NULL;
    tl_module *copy = &stored->module;
    *copy = *module;
    bool ok = (copy->name = tl_copy_string(arena, module->name)) &&
              (copy->path = tl_copy_string(arena, module->path)) &&
              (copy->pdb_path = tl_copy_string(arena, module->pdb_path)) &&
              TL_PUSH(arena, &store->modules, stored);
    return ok ? stored : NULL;
}

// Steps over a word of a command line, and gives it without its quotes.
static tl_bytes take_word(const char **text) {
    const char *word = *text + strspn(*text, " ");
    bool quoted = *word == '"';
    word += quoted;
    size_t length = strcspn(word, quoted ? "\"" : " ");
    *text = word + length + (word[length] == '"');
    return (tl_bytes){(const uint8_t *)word, length};
}

static bool add_program(tl_symbol_store *store, tl_bytes path) {
    return tl_add_string_once(store->arena, &store->programs, (const char *)path.data, path.size);
}

bool tl_symbol_store_add_modules(tl_symbol_store *store, const tl_module_array *modules,
                                 const char *command_line) {
    TL_EACH(const tl_module, module, modules) {
        if (!tl_stored_module_of(store, module)) return false;
    }
    if (!command_line || !*command_line) return true;
    tl_bytes program = take_word(&command_line), argument = take_word(&command_line);
    const size_t ending = strlen(".dll");
    bool is_hosted =
        argument.size > ending && memcmp(argument.data + argument.size - ending, ".dll", ending) == 0;
    return add_program(store, program) && (!is_hosted || add_program(store, argument));
}

// Everywhere that a file of this name may be, the most trusted place first.
static bool list_candidates(tl_symbol_store *store, const tl_module *module, const char *name,
                            tl_candidate_array *found) {
    tl_arena *arena = store->arena;
    tl_places *places = &store->places;
    const char *id = tl_pdb_id_text(arena, module);
    if (!name || !id || !tl_candidates_in_archives(places, name, found) ||
        !tl_candidates_in_tree(places, &places->symbols, name, found))
        return false;
    TL_EACH(const char *const, folder, &places->capture_folders) {
        if (!tl_candidate_at(places, tl_format(arena, "%s/symbols/%s", *folder, name), false, found) ||
            !tl_candidate_at(places, tl_format(arena, "%s/symbols/%s/%s", *folder, id, name), false, found) ||
            !tl_candidate_at(places, tl_format(arena, "%s/%s", *folder, name), false, found))
            return false;
    }
    return tl_candidate_as_recorded(places, module->path, name, found);
}

// A single-file app is named after its main assembly, unless it was renamed: then the command line or the
// user names it.
static bool list_bundles(tl_symbol_store *store, const tl_module *module, tl_candidate_array *found) {
    tl_places *places = &store->places;
    TL_EACH(const char *const, root, &places->symbols.roots) {
        if (!tl_candidate_at(places, *root, true, found)) return false;
    }
    TL_EACH(const char *const, program, &store->programs) {
        const char *name = tl_base_name(*program);
        if (strcmp(name, "dotnet") == 0 || tl_ends_with(name, ".dll")) continue;
        if (!list_candidates(store, module, name, found) ||
            !tl_candidate_as_recorded(places, *program, name, found))
            return false;
    }
    return list_candidates(store, module, module->name, found) &&
           list_candidates(store, module, tl_format(store->arena, "%s.exe", module->name), found);
}

static bool try_image(tl_stored_module *stored, const char *origin, tl_bytes file) {
    if (!tl_open_pe(&stored->image, file)) return false;
    if (tl_pe_has_id(&stored->image, stored->module.pdb_guid))
        stored->image_origin = origin;
    else if (!stored->other_build)
        stored->other_build = origin;
    return stored->image_origin != NULL;
}

const char *tl_image_name(tl_arena *arena, const tl_module *module) {
    bool is_exe = tl_ends_with_any_case(module->path, ".exe");
    return tl_format(arena, "%s.%s", module->name, is_exe ? "exe" : "dll");
}

// Whether the assembly's file was found.
static bool find_image(tl_symbol_store *store, tl_stored_module *stored) {
    if (stored->sought_image || !has_id(&stored->module)) return stored->image_origin != NULL;
    stored->sought_image = true;
    tl_candidate_array files = {0}, bundles = {0};
    const char *name = tl_image_name(store->arena, &stored->module);
    if (!list_candidates(store, &stored->module, name, &files)) return false;
    TL_EACH(tl_candidate, file, &files) {
        if (tl_open_candidate(&store->places, file) && try_image(stored, file->path, file->bytes))
            return true;
    }
    if (!list_bundles(store, &stored->module, &bundles)) return false;
    TL_EACH(tl_candidate, file, &bundles) {
        tl_bundle bundle;
        tl_bytes member;
        if (tl_open_candidate(&store->places, file) && tl_open_bundle(&bundle, file->bytes) &&
            tl_bundle_member(store->arena, &bundle, name, &member) && try_image(stored, file->path, member))
            return true;
    }
    return false;
}

// Keeps the first refusal, in case nothing better turns up.
static bool try_pdb(tl_symbol_store *store, tl_stored_module *stored, const char *origin, tl_bytes file) {
    tl_symbol_status status = tl_read_pdb(store->arena, file, stored->module.pdb_guid, &stored->symbols);
    if (status != TL_SYMBOLS_LOADED && stored->symbols.origin) return false;
    stored->symbols.status = status;
    stored->symbols.origin = origin;
    return status == TL_SYMBOLS_LOADED;
}

static bool find_standalone_pdb(tl_symbol_store *store, tl_stored_module *stored) {
    const tl_module *module = &stored->module;
    const char *name = tl_format(store->arena, "%s.pdb", module->name);
    const char *built_name = tl_base_name(module->pdb_path);
    tl_candidate_array files = {0};
    if (!list_candidates(store, module, name, &files)) return false;
    if (tl_ends_with_any_case(built_name, ".pdb") &&
        ((strcmp(built_name, name) != 0 && !list_candidates(store, module, built_name, &files)) ||
         !tl_candidate_as_recorded(&store->places, module->pdb_path, built_name, &files)))
        return false;
    TL_EACH(tl_candidate, file, &files) {
        if (tl_open_candidate(&store->places, file) && try_pdb(store, stored, file->path, file->bytes))
            return true;
    }
    return false;
}

static void find_embedded_pdb(tl_symbol_store *store, tl_stored_module *stored) {
    tl_symbols *symbols = &stored->symbols;
    tl_bytes file = {0};
    if (!find_image(store, stored)) {
        if (stored->other_build && !symbols->origin && tl_pe_has_embedded_pdb(&stored->image))
            *symbols = (tl_symbols){.status = TL_SYMBOLS_OTHER_BUILD, .origin = stored->other_build};
    } else if (tl_pe_has_embedded_pdb(&stored->image)) {
        if (!tl_pe_embedded_pdb(store->arena, &stored->image, &file)) file.size = 0;
        symbols->is_embedded = try_pdb(store, stored, stored->image_origin, file);
    }
}

static bool add_documents(tl_symbol_store *store, const tl_symbols *symbols) {
    TL_EACH(const tl_document, document, &symbols->documents) {
        if (!TL_RESERVE(store->arena, &store->documents, 1)) return false;
        uint32_t index = tl_intern_string(store->arena, &store->document_paths, document->path);
        if (index == TL_NONE) return false;
        tl_stored_document *stored = &store->documents.items[index];
        // F# lists the files of code that it inlined from another assembly, without their checksums.
        if (index == store->documents.count || !stored->document->checksum.size)
            *stored = (tl_stored_document){.symbols = symbols, .document = document};
        else if (stored->document->checksum.size == document->checksum.size &&
                 memcmp(stored->document->checksum.data, document->checksum.data, document->checksum.size) !=
                     0)
            stored->ambiguous = true;
        store->documents.count += index == store->documents.count;
    }
    return true;
}

static bool load_symbols(tl_symbol_store *store, tl_stored_module *stored) {
    if (stored->sought_symbols) return true;
    stored->sought_symbols = true;
    bool is_framework = tl_is_framework_module(&stored->module);
    stored->symbols.status = is_framework              ? TL_SYMBOLS_FRAMEWORK
                             : has_id(&stored->module) ? TL_SYMBOLS_MISSING
                                                       : TL_SYMBOLS_NO_ID;
    if (has_id(&stored->module) && !find_standalone_pdb(store, stored) && !is_framework)
        find_embedded_pdb(store, stored);
    return add_documents(store, &stored->symbols) && tl_ok(store->arena->diag);
}

// The host's command line names the assembly that it runs, or an executable with that assembly's name.
static bool is_program(tl_symbol_store *store, tl_stored_module *stored) {
    if (tl_is_framework_module(&stored->module) || !load_symbols(store, stored)) return false;
    if (stored->symbols.status == TL_SYMBOLS_LOADED) return stored->symbols.has_entry_point;
    TL_EACH(const char *const, program, &store->programs) {
        const char *name = tl_module_name(store->arena, *program);
        if (name && strcmp(name, stored->module.name) == 0) return true;
    }
    return false;
}

// The store may hold several programs. What is the own code of any of them is the user's.
static tl_category find_owner(tl_symbol_store *store, const tl_stored_module *stored) {
    tl_module_evidence subject = {&stored->module, &stored->symbols};
    tl_category owner = tl_owner_of_module(subject, (tl_module_evidence){0});
    if (!tl_owner_depends_on_program(subject)) return owner;
    for (size_t i = 0; i < store->modules.count; i++) {
        tl_stored_module *other = store->modules.items[i];
        if (!is_program(store, other)) continue;
        owner = tl_owner_of_module(subject, (tl_module_evidence){&other->module, &other->symbols});
        if (owner == TL_CATEGORY_OWN) break;
    }
    return owner;
}

static bool report_refusal(tl_diag *diag, const tl_stored_module *stored) {
    const char *origin = stored->symbols.origin, *name = stored->module.name;
    if (stored->symbols.status == TL_SYMBOLS_OTHER_BUILD) TL_WARN(diag, pdb_of_other_build, origin, name);
    if (stored->symbols.status == TL_SYMBOLS_WINDOWS_PDB) TL_WARN(diag, windows_pdb, origin, name);
    return stored->symbols.status != TL_SYMBOLS_DAMAGED || TL_DAMAGE(diag, pdb_damaged, origin, name);
}

const tl_symbols *tl_find_symbols(tl_symbol_store *store, const tl_module *module) {
    tl_stored_module *stored = tl_stored_module_of(store, module);
    if (!stored || !load_symbols(store, stored)) return NULL;
    if (!stored->judged) {
        stored->judged = true;
        stored->symbols.owner = find_owner(store, stored);
        stored->symbols.is_own =
            stored->symbols.status == TL_SYMBOLS_LOADED && stored->symbols.owner == TL_CATEGORY_OWN;
        report_refusal(store->arena->diag, stored);
    }
    return tl_ok(store->arena->diag) ? &stored->symbols : NULL;
}

tl_stored_module *tl_module_with_image(tl_symbol_store *store, const tl_module *module) {
    tl_stored_module *stored = tl_stored_module_of(store, module);
    return stored && find_image(store, stored) ? stored : NULL;
}

const tl_pe *tl_find_image(tl_symbol_store *store, const tl_module *module) {
    const tl_stored_module *stored = tl_module_with_image(store, module);
    return stored ? &stored->image : NULL;
}

const tl_assembly *tl_find_assembly(tl_symbol_store *store, const tl_module *module) {
    tl_stored_module *stored = tl_stored_module_of(store, module);
    if (!stored || stored->sought_assembly) return stored ? stored->assembly : NULL;
    stored->sought_assembly = true;
    const tl_symbols *symbols = tl_find_symbols(store, module);
    tl_assembly *assembly = TL_NEW(store->arena, tl_assembly, 1);
    if (!symbols || !assembly) return NULL;
    if (!find_image(store, stored)) {
        if (symbols->is_own) TL_WARN(store->arena->diag, assembly_missing, symbols->origin);
        return NULL;
    }
    if (!tl_read_assembly(store->arena, &stored->image, symbols->is_own, assembly)) {
        if (tl_ok(store->arena->diag)) TL_DAMAGE(store->arena->diag, assembly_damaged, stored->image_origin);
        return NULL;
    }
    assembly->origin = stored->image_origin;
    return stored->assembly = assembly;
}

void tl_symbol_store_retry_missing(tl_symbol_store *store) {
    if (!tl_places_have_changed(&store->places)) return;
    store->sought_inlined_names = false;
    TL_EACH(tl_stored_module *const, item, &store->modules) {
        tl_stored_module *stored = *item;
        if (!stored->image_origin) stored->sought_image = stored->sought_assembly = false;
        if (stored->symbols.status == TL_SYMBOLS_MISSING)
            stored->sought_symbols = stored->judged = stored->sought_assembly = false;
    }
    TL_EACH(tl_stored_document, stored, &store->documents) {
        if (stored->source && stored->source->status == TL_SOURCE_MISSING) stored->source = NULL;
    }
}

size_t tl_symbol_store_count(const tl_symbol_store *store) {
    return store->modules.count;
}

tl_module_symbols tl_symbol_store_module(const tl_symbol_store *store, size_t index) {
    const tl_stored_module *stored = store->modules.items[index];
    return (tl_module_symbols){&stored->module, stored->judged ? &stored->symbols : NULL};
}
