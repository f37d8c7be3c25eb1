// Which files -o and --format ask for.
#pragma once

#include "cli/command.h"
#include "writers/export_formats.h"

typedef struct {
    const char *path;               // "-" is standard output.
    const tl_export_format *format; // NULL for a page.
    bool is_page;
    const tl_output *file; // Once opened.
} tl_export_target;

typedef TL_ARRAY(tl_export_target) tl_targets;

extern const tl_option tl_export_options[]; // -o, --format, --label, --type-frames

// At least one. Checks all of those options, so call it before the long work.
bool tl_choose_targets(tl_cli *cli, tl_targets *targets);
// For a command whose -o is optional, and whose --format is about what it prints. The extension chooses a
// page, or a format that can show differences.
bool tl_choose_difference_targets(tl_cli *cli, tl_targets *targets);
