// Times and sizes that are only a part of an option's value. Errors are as for the whole value.
#pragma once

#include "cli/arguments.h"

// The option must have been given.
int64_t tl_duration_in(tl_cli *cli, const char *name, const char *text);
int64_t tl_size_in(tl_cli *cli, const char *name, const char *text);
double tl_percent_in(tl_cli *cli, const char *name, const char *text);

// A time that may be negative, to count from the end: see model/time_range.h.
int64_t tl_arg_offset(tl_cli *cli, const char *name, int64_t fallback);
