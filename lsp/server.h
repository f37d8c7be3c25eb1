// A language server that shows a recording in any editor.
#pragma once

#include "base/output.h"
#include "library/profiles.h"

// Serves until the editor ends it. The options' paths may be none, or not there yet.
// False if it sent "exit" without "shutdown", for which the protocol asks for exit status 1.
bool tl_serve_editor(int input, tl_output *out, const tl_open_options *options,
                     const tl_profile_request *request);
