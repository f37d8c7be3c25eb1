#include "cli/symbol_input.h"

#include <unistd.h>

const tl_option tl_symbol_options[] = {TL_SYMBOL_OPTIONS, {0}};

static bool add_folders(tl_cli *cli, tl_symbol_store *store, const char *option,
                        bool (*add)(tl_symbol_store *, const char *)) {
    tl_string_array folders = tl_arg_list(cli, option);
    TL_EACH(const char *const, folder, &folders) {
        if (access(*folder, R_OK) != 0) return tl_fail_errno(cli->diag, "read", *folder);
        if (!add(store, *folder)) return false;
    }
    return tl_ok(cli->diag);
}

tl_symbol_store *tl_open_symbol_store(tl_cli *cli, tl_arena *arena) {
    tl_symbol_store *store = tl_symbol_store_new(arena);
    bool ok = store && add_folders(cli, store, "symbols", tl_symbol_store_add_symbols) &&
              add_folders(cli, store, "source", tl_symbol_store_add_sources);
    return ok ? store : NULL;
}
