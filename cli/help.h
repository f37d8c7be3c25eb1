#pragma once

#include "cli/command.h"

#define TL_TAGLINE "turns .NET traces and heap snapshots into answers, without .NET"
#define TL_USAGE "COMMAND [OPTIONS] FILE..."
#define TL_ABOUT_FILES "FILE is a recording, a .nettrace or .gcdump, an archive of them, or - for a pipe."

// In the order of the help: by topic, then by rank.
typedef struct {
    const tl_command **items;
    size_t count;
} tl_command_list;

void tl_sort_commands(tl_command_list *commands);
// The title of the topic that starts at this command, or NULL.
const char *tl_topic_starting_at(const tl_command_list *commands, size_t index);
// NULL past the last.
const tl_option *tl_option_at(const tl_command *command, size_t index);
// A command's details, as one line; "" if it has none.
const char *tl_details_of(tl_arena *arena, const tl_command *command);
tl_string_array tl_examples_of(tl_arena *arena, const tl_command *command);

void tl_print_overview(tl_cli *cli, const tl_command_list *commands);
void tl_print_command_help(tl_cli *cli, const tl_command *command);
