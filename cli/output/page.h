// The HTML page that -o names.
#pragma once

#include "cli/output/results.h"

// A usage error for a name that belongs to another kind of file. Call it before the long work.
bool tl_check_page_path(tl_cli *cli, const char *path);
// Says what was written, unless it went to standard output.
void tl_announce_page(tl_cli *cli, const char *path, uint64_t size);
