// The result of `gc`.
#pragma once

#include "model/gc.h"
#include "writers/text/printer.h"

void tl_write_gc(const tl_printer *printer, const tl_gc_result *gc);
