#pragma once

#include "cli/command.h"

void tl_print_overview(tl_cli *cli, const tl_command *const *commands, size_t count);
void tl_print_command_help(tl_cli *cli, const tl_command *command);
