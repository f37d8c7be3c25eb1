// The result of `ps`.
#pragma once

#include "model/process_list.h"
#include "writers/text/printer.h"

// `is_filtered` says that the user asked for certain processes.
void tl_write_processes(const tl_printer *printer, const tl_process_list *processes, bool is_filtered);
