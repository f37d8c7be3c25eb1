// The result of `info`.
#pragma once

#include "model/overview.h"
#include "writers/text/printer.h"

void tl_write_info(const tl_printer *printer, const tl_overview *overview);
