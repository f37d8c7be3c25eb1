// What the editor says about itself and its documents.
#pragma once

#include "lsp/state.h"

bool tl_lsp_initialize(const tl_lsp_call *call);
bool tl_lsp_did_open(const tl_lsp_call *call);
bool tl_lsp_did_change(const tl_lsp_call *call);
bool tl_lsp_did_close(const tl_lsp_call *call);
