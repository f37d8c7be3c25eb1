// The manuals and shell completions, written from the commands' own tables so that they cannot drift.
#pragma once

#include "cli/help.h"

#define TL_MANUAL_FORMATS "man|markdown|bash|zsh"

void tl_write_man_page(tl_output *out, const tl_command_list *commands);
void tl_write_markdown_reference(tl_output *out, const tl_command_list *commands);
void tl_write_bash_completion(tl_output *out, const tl_command_list *commands);
void tl_write_zsh_completion(tl_output *out, const tl_command_list *commands);
