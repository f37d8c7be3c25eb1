#pragma once

#include "lsp/state.h"

// Sends each file's leaks, on the lines where they are now, and clears those of files that have none left.
bool tl_publish_diagnostics(tl_lsp_server *server, tl_arena *arena);
