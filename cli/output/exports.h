// The files that -o and --format ask for: choosing, writing and announcing them.
#pragma once

#include "cli/command.h"
#include "writers/profile/export.h"

// In the order of tl_export_format. cli/output/exports.c has a row for each.
#define TL_EXPORT_FORMATS "speedscope|pprof|perfetto|folded|svg|gcdump"
typedef enum {
    TL_EXPORT_SPEEDSCOPE,
    TL_EXPORT_PPROF,
    TL_EXPORT_PERFETTO,
    TL_EXPORT_FOLDED,
    TL_EXPORT_SVG,
    TL_EXPORT_GCDUMP, // For heaps only.
    TL_EXPORT_FORMAT_COUNT
} tl_export_format;

typedef struct {
    const char *path; // "-" is standard output.
    tl_export_format format;
    bool gzip;
    bool is_page;          // HTML, whatever `format` says.
    const tl_output *file; // Once opened.
} tl_target;

typedef TL_ARRAY(tl_target) tl_targets;

extern const tl_option tl_export_options[]; // -o, --format, --label, --type-frames

// At least one. Checks all of those options, so call it before the long work.
bool tl_choose_targets(tl_cli *cli, tl_targets *targets);
// For a command whose -o is optional, and whose --format is about what it prints: pprof, folded or a page,
// by extension.
bool tl_choose_difference_targets(tl_cli *cli, tl_targets *targets);
// Prepares a profile for the writers, with what the options add to it.
bool tl_prepare_export(tl_cli *cli, const tl_profile *profile, tl_export *export);
bool tl_export_profile(tl_cli *cli, tl_target *target, const tl_export *export);
// For other contents than a profile. Close it with tl_output_close(). NULL on failure.
tl_output *tl_open_target(tl_cli *cli, tl_target *target);
// Says what was written and how to open it, unless standard output was a target. `export` may be NULL.
void tl_announce_targets(tl_cli *cli, const tl_targets *targets, const tl_export *export);
