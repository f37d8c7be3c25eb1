// The recording that the editor is shown, and following it as it grows.
#pragma once

#include "lsp/state.h"

// Opens the paths if they are not open, and otherwise reads what is new. The editor is told of any change.
// Paths that hold no capture yet are no error.
bool tl_follow_recording(tl_lsp_server *server, tl_arena *arena, bool *changed);
void tl_lsp_close_recording(tl_lsp_server *server);
// Forgets where lines were, and has the editor draw them again.
bool tl_redraw(tl_lsp_server *server, tl_arena *arena);

bool tl_lsp_open(const tl_lsp_call *call);
bool tl_lsp_refresh(const tl_lsp_call *call);
bool tl_lsp_page(const tl_lsp_call *call);
