#include "cli/help.h"

#include "base/os/strings.h"

#include <stdlib.h>

enum {
    HELP_COLUMN = 26,
    WIDEST_HELP = 110
};

static int compare_commands(const void *first, const void *second) {
    const tl_command *a = *(const tl_command *const *)first, *b = *(const tl_command *const *)second;
    if (a->topic != b->topic) return a->topic < b->topic ? -1 : 1;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->name, b->name);
}

void tl_sort_commands(tl_command_list *commands) {
    qsort(commands->items, commands->count, sizeof(const tl_command *), compare_commands);
}

const char *tl_topic_starting_at(const tl_command_list *commands, size_t index) {
    static const char *const titles[TL_TOPIC_COUNT] = {"Record", "Find where the time goes",
                                                       "Find what holds memory", "Compare and share"};
    tl_topic topic = commands->items[index]->topic;
    return index && commands->items[index - 1]->topic == topic ? NULL : titles[topic];
}

const tl_option *tl_option_at(const tl_command *command, size_t index) {
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS && command->options[i]; i++)
        for (const tl_option *option = command->options[i]; option->name; option++)
            if (index-- == 0) return option;
    return NULL;
}

const char *tl_details_of(tl_arena *arena, const tl_command *command) {
    char *details = command->details ? tl_copy_string(arena, command->details) : NULL;
    for (char *at = details; at && (at = strchr(at, '\n'));) *at = ' ';
    return details ? details : "";
}

tl_string_array tl_examples_of(tl_arena *arena, const tl_command *command) {
    tl_string_array examples = {0};
    char *rest = tl_copy_string(arena, command->examples);
    while (rest && *rest) {
        const char *line = tl_cut_field(&rest, "\n");
        if (!TL_PUSH(arena, &examples, line)) break;
    }
    return examples;
}

static void print_title(tl_cli *cli, const char *title) {
    tl_write_char(cli->out, '\n');
    tl_write_style(cli->out, TL_BOLD, cli->terminal);
    tl_write_string(cli->out, title);
    tl_write_style(cli->out, TL_RESET, cli->terminal);
    tl_write_char(cli->out, '\n');
}

// Help is prose, so it is wrapped in a pipe too.
static void print_wrapped(tl_cli *cli, const char *text, size_t indent) {
    size_t width = cli->terminal.width ? TL_MIN(cli->terminal.width, WIDEST_HELP) : WIDEST_HELP;
    tl_write_wrapped(cli->out, text, indent, (tl_terminal){.width = width});
}

void tl_print_overview(tl_cli *cli, const tl_command_list *commands) {
    tl_write_string(cli->out, "tracelift " TL_TAGLINE ".\n\nUsage: tracelift " TL_USAGE "\n");
    for (size_t i = 0; i < commands->count; i++) {
        const char *topic = tl_topic_starting_at(commands, i);
        if (topic) print_title(cli, topic);
        tl_print(cli->out, "  %-10s%s\n", commands->items[i]->name, commands->items[i]->summary);
    }
    tl_write_char(cli->out, '\n');
    print_wrapped(cli, TL_ABOUT_FILES, 0);
    tl_write_string(cli->out, "`tracelift COMMAND --help` shows options and examples.\n"
                              "`tracelift help --format bash` (or zsh) prints the shell's completion.\n");
}

static void print_option(tl_cli *cli, const tl_option *option) {
    tl_output *out = cli->out;
    uint64_t start = tl_output_size(out);
    if (option->letter)
        tl_print(out, "  -%c, --%s", option->letter, option->name);
    else
        tl_print(out, "      --%s", option->name);
    if (option->value) tl_print(out, " %s", option->value);
    size_t used = (size_t)(tl_output_size(out) - start);
    if (used + 2 > HELP_COLUMN) {
        tl_write_char(out, '\n');
        used = 0;
    }
    tl_write_repeated(out, " ", HELP_COLUMN - used);
    print_wrapped(cli, option->help, HELP_COLUMN);
}

void tl_print_command_help(tl_cli *cli, const tl_command *command) {
    tl_print(cli->out, "%s\n\nUsage: tracelift %s %s\n", command->summary, command->name, command->usage);
    if (command->details) {
        tl_write_char(cli->out, '\n');
        print_wrapped(cli, tl_details_of(cli->arena, command), 0);
    }
    print_title(cli, "Options");
    const tl_option *option;
    for (size_t i = 0; (option = tl_option_at(command, i)); i++) print_option(cli, option);
    print_title(cli, "Examples");
    tl_string_array examples = tl_examples_of(cli->arena, command);
    TL_EACH(const char *const, example, &examples) tl_print(cli->out, "  %s\n", *example);
}
