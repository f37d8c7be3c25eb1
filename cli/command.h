// What a command is, and what it gets. cli/commands/NAME.c defines `const tl_command tl_command_NAME`.
#pragma once

#include "writers/text/plain.h"

typedef struct {
    const char *name;  // Without dashes. NULL ends a list.
    char letter;       // 0 if there is no short form.
    const char *value; // What help calls the value; NULL for a switch. "a|b|c" also lists the choices.
    const char *help;
} tl_option;

typedef struct {
    const tl_option *option;
    const char *value;
    size_t operands_before;
} tl_given_option;

typedef struct tl_command tl_command;

typedef struct {
    const tl_command *command;
    tl_diag *diag;
    tl_arena *arena; // Lives as long as the command.
    tl_output *out;  // Standard output.
    tl_terminal terminal;

    TL_ARRAY(tl_given_option) options;
    tl_string_array operands;
    size_t operands_before_dashes; // Those before "--"; all of them if there is none.

    struct tl_catalogue *inputs; // The operands, once they are open.
    bool gate_tripped;           // A command sets this for exit status 1.
} tl_cli;

typedef enum {
    TL_TOPIC_RECORD,
    TL_TOPIC_TIME,
    TL_TOPIC_MEMORY,
    TL_TOPIC_SHARE,
    TL_TOPIC_COUNT
} tl_topic;

enum {
    TL_MOST_OPTION_LISTS = 8
};

struct tl_command {
    const char *name;
    tl_topic topic;
    int rank;             // The order within the topic, in help.
    const char *summary;  // One line.
    const char *usage;    // What follows "tracelift NAME".
    const char *details;  // Lines for --help; may be NULL.
    const char *examples; // One per line.
    const tl_option *options[TL_MOST_OPTION_LISTS];
    // False when the diag holds an error. Warnings are printed afterwards.
    bool (*run)(tl_cli *cli);
};

// Runs a command line and returns the exit status.
int tl_main(int argc, char **argv);
