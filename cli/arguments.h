// A command's options, by name. The last of several wins. A bad value records a usage error, which sticks:
// read them all, then check tl_ok() once.
#pragma once

#include "cli/command.h"

bool tl_parse_arguments(tl_cli *cli, int argc, char **argv);

bool tl_flag(const tl_cli *cli, const char *name);
// NULL when the option was not given.
const char *tl_arg(const tl_cli *cli, const char *name);
const tl_given_option *tl_given(const tl_cli *cli, const char *name);
// Every value of an option that may be repeated.
tl_string_array tl_arg_list(tl_cli *cli, const char *name);
// The value's position among the option's "a|b|c".
int tl_arg_choice(tl_cli *cli, const char *name, int fallback);
// A whole number from 0 to `most`.
uint64_t tl_arg_count(tl_cli *cli, const char *name, uint64_t fallback, uint64_t most);
// Nanoseconds, from "1.5s", "200ms", "2m", "1m30s" or "01:30". A bare number is seconds.
int64_t tl_arg_duration(tl_cli *cli, const char *name, int64_t fallback);
// Bytes, from "512", "4K", "1.5 MB" or "2GiB", in steps of 1024.
int64_t tl_arg_size(tl_cli *cli, const char *name, int64_t fallback);
// A share, from "5%" or "5": both are 0.05.
double tl_arg_percent(tl_cli *cli, const char *name, double fallback);

// A usage error that says "--NAME needs `expected`". Returns false.
bool tl_bad_value(tl_cli *cli, const char *name, const char *expected);
// A usage error unless there is at least one operand.
bool tl_require_inputs(tl_cli *cli);
