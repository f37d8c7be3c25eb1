// The options of `record` that make it a flight recorder.
#pragma once

#include "cli/arguments.h"
#include "recorder/flight/options.h"

extern const tl_option tl_flight_option_list[];

bool tl_read_flight_options(tl_cli *cli, tl_flight_options *options);
