#include "cli/manual/manual.h"

// Help text may hold `code`, which stays code.
static void write_prose(tl_output *out, const char *text) {
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        if (!in_code && strchr("\\*_[]<>|", *text)) tl_write_char(out, '\\');
        tl_write_char(out, *text);
    }
}

static void write_option(tl_output *out, const tl_option *option) {
    tl_write_string(out, "| ");
    if (option->letter) tl_print(out, "`-%c`, ", option->letter);
    const char *words = option->value ? tl_format(out->arena, "--%s %s", option->name, option->value)
                                      : tl_format(out->arena, "--%s", option->name);
    if (words) tl_write_markdown_code(out, words);
    tl_write_string(out, " | ");
    write_prose(out, option->help);
    tl_write_string(out, " |\n");
}

static void write_option_table(tl_output *out, const tl_option *list, bool *has_header) {
    if (!*has_header) tl_write_string(out, "\n| Option | Effect |\n|---|---|\n");
    *has_header = true;
    for (; list->name; list++) write_option(out, list);
}

static bool takes(const tl_command *command, const tl_option *list) {
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS; i++)
        if (command->options[i] == list) return true;
    return false;
}

// How many of the first `count` commands take the list of options.
static size_t count_takers(const tl_command_list *commands, size_t count, const tl_option *list) {
    size_t takers = 0;
    for (size_t i = 0; i < count; i++) takers += takes(commands->items[i], list);
    return takers;
}

static bool is_shared(const tl_command_list *commands, const tl_option *list) {
    return count_takers(commands, commands->count, list) > 1;
}

static void write_own_options(tl_output *out, const tl_command_list *commands, const tl_command *command) {
    bool has_header = false;
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS && command->options[i]; i++)
        if (!is_shared(commands, command->options[i]))
            write_option_table(out, command->options[i], &has_header);
}

static void name_shared_options(tl_output *out, const tl_command_list *commands, const tl_command *command) {
    size_t named = 0;
    for (size_t i = 0; i < TL_MOST_OPTION_LISTS && command->options[i]; i++) {
        if (!is_shared(commands, command->options[i])) continue;
        for (const tl_option *option = command->options[i]; option->name; option++)
            tl_print(out, "%s`--%s`", named++ ? ", " : "\n[Shared options](#shared-options): ", option->name);
    }
    if (named) tl_write_string(out, ".\n");
}

static void write_command(tl_output *out, const tl_command_list *commands, const tl_command *command) {
    tl_print(out, "\n## %s\n\n`tracelift %s %s`\n\n", command->name, command->name, command->usage);
    write_prose(out, command->summary);
    tl_write_string(out, command->details ? ". " : ".");
    write_prose(out, tl_details_of(out->arena, command));
    tl_write_string(out, "\n\n");
    tl_string_array examples = tl_examples_of(out->arena, command);
    TL_EACH(const char *const, example, &examples) tl_print(out, "    %s\n", *example);
    write_own_options(out, commands, command);
    name_shared_options(out, commands, command);
}

static void write_shared_list(tl_output *out, const tl_command_list *commands, const tl_option *list) {
    size_t named = 0;
    for (size_t i = 0; i < commands->count; i++)
        if (takes(commands->items[i], list))
            tl_print(out, "%s`%s`", named++ ? ", " : "\nFor ", commands->items[i]->name);
    tl_write_string(out, ":\n");
    write_option_table(out, list, &(bool){false});
}

// Each list is written where its first command comes.
static void write_shared_options(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, "\n## Shared options\n");
    for (size_t i = 0; i < commands->count; i++) {
        const tl_option *const *lists = commands->items[i]->options;
        for (size_t j = 0; j < TL_MOST_OPTION_LISTS && lists[j]; j++)
            if (is_shared(commands, lists[j]) && !count_takers(commands, i, lists[j]))
                write_shared_list(out, commands, lists[j]);
    }
}

void tl_write_markdown_reference(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, "<!-- Written by scripts/write-reference from the tables in cli/. Edit those. -->\n"
                         "# Command reference\n\n" TL_ABOUT_FILES "\n"
                         "[Inputs, outputs and exit status](command-line.md) has what all commands share.\n\n"
                         "| To | Command | Gives |\n|---|---|---|\n");
    for (size_t i = 0; i < commands->count; i++) {
        const char *topic = tl_topic_starting_at(commands, i), *name = commands->items[i]->name;
        tl_print(out, "| %s | [`%s`](#%s) | ", topic ? topic : "", name, name);
        write_prose(out, commands->items[i]->summary);
        tl_write_string(out, " |\n");
    }
    for (size_t i = 0; i < commands->count; i++) write_command(out, commands, commands->items[i]);
    write_shared_options(out, commands);
}
