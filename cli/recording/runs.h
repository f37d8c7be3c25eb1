// Records the program and prints the summary: once, or for each run of one that is waited for.
#pragma once

#include "cli/command.h"
#include "recorder/record.h"

bool tl_record_one_run(tl_cli *cli, tl_record_options *options, tl_record_status *status);
bool tl_record_named_runs(tl_cli *cli, const char *name, bool follows, const tl_record_options *options);
