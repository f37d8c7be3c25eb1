// For results that are not yet printed by writers/results/.
#pragma once

#include "cli/output/results.h"
#include "writers/text/facts.h"

#define tl_print_facts(cli, facts) tl_write_facts(TL_PRINTER_OF(cli), facts)
