#include "cli/manual/manual.h"

// "cpu|wall" lists choices; "ID|PATTERN" does not.
static bool has_choices(const tl_option *option) {
    return strchr(option->value, '|') && option->value[0] >= 'a';
}

static void write_choices(tl_output *out, const char *choices) {
    for (; *choices; choices++) tl_write_char(out, *choices == '|' ? (char)' ' : *choices);
}

static bool takes(const tl_option *option, const char *value) {
    return strcmp(option->value, value) == 0;
}

static void write_bash_value(tl_output *out, const tl_option *option) {
    tl_print(out, "        --%s", option->name);
    if (option->letter) tl_print(out, " | -%c", option->letter);
    if (has_choices(option)) {
        tl_write_string(out, ") kind=choice words='");
        write_choices(out, option->value);
        tl_write_string(out, "' ;;\n");
    } else {
        tl_print(out, ") kind=%s ;;\n",
                 takes(option, "FILE")  ? "path"
                 : takes(option, "DIR") ? "folder"
                                        : "text");
    }
}

static void write_bash_command(tl_output *out, const tl_command *command) {
    const tl_option *option;
    tl_print(out, "    %s)\n        words='--help", command->name);
    for (size_t i = 0; (option = tl_option_at(command, i)); i++) tl_print(out, " --%s", option->name);
    tl_write_string(out, "'\n        case $previous in\n");
    for (size_t i = 0; (option = tl_option_at(command, i)); i++)
        if (option->value) write_bash_value(out, option);
    tl_write_string(out, "        esac\n        ;;\n");
}

void tl_write_bash_completion(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, "# shellcheck shell=bash\n"
                         "_tracelift() {\n"
                         "    local word=$2 previous=$3 kind=operand words=\n"
                         "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                         "    [[ \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" != *' -- '* ]] || return 0\n"
                         "    case ${COMP_WORDS[1]} in\n");
    for (size_t i = 0; i < commands->count; i++) write_bash_command(out, commands->items[i]);
    tl_write_string(out, "    esac\n"
                         "    if [[ $COMP_CWORD = 1 || $previous = help && $COMP_CWORD = 2 ]]; then\n"
                         "        kind=choice words='help --help --version");
    for (size_t i = 0; i < commands->count; i++) tl_print(out, " %s", commands->items[i]->name);
    tl_write_string(out, "'\n"
                         "    fi\n"
                         "    case $kind:$word in\n"
                         "    choice:* | operand:-*)\n"
                         "        compopt +o default\n"
                         "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                         "        ;;\n"
                         "    folder:*) compopt +o default -o dirnames ;;\n"
                         "    text:*) compopt +o default ;;\n"
                         "    esac\n"
                         "}\n"
                         "complete -o default -F _tracelift tracelift\n");
}

// For inside single quotes.
static void write_zsh_text(tl_output *out, const char *text) {
    for (; *text; text++) {
        if (strchr("[]:\\", *text)) tl_write_char(out, '\\');
        if (*text == '\'') tl_write_string(out, "'\\'");
        tl_write_char(out, *text);
    }
}

static void write_zsh_option(tl_output *out, const tl_option *option) {
    tl_write_string(out, "            '*'");
    if (option->letter) tl_print(out, "{-%c%s,", option->letter, option->value ? "+" : "");
    tl_print(out, "--%s%s%s'[", option->name, option->value ? "=" : "", option->letter ? "}" : "");
    write_zsh_text(out, option->help);
    tl_write_char(out, ']');
    if (option->value && has_choices(option)) {
        tl_print(out, ":%s:(", option->name);
        write_choices(out, option->value);
        tl_write_char(out, ')');
    } else if (option->value) {
        tl_write_char(out, ':');
        write_zsh_text(out, option->value);
        tl_print(out, ":%s",
                 takes(option, "FILE")  ? "_files"
                 : takes(option, "DIR") ? "_files -/"
                 : takes(option, "PID") ? "_pids"
                                        : " ");
    }
    tl_write_string(out, "' \\\n");
}

void tl_write_zsh_completion(tl_output *out, const tl_command_list *commands) {
    tl_write_string(out, "#compdef tracelift\n"
                         "_tracelift() {\n"
                         "    if (( CURRENT == 2 )) || [[ $words[2] = help ]]; then\n"
                         "        local -a choices=(\n");
    for (size_t i = 0; i < commands->count; i++) {
        tl_print(out, "            '%s:", commands->items[i]->name);
        write_zsh_text(out, commands->items[i]->summary);
        tl_write_string(out, "'\n");
    }
    tl_write_string(out, "        )\n"
                         "        _describe command choices\n"
                         "        return\n"
                         "    fi\n"
                         "    shift words\n"
                         "    (( CURRENT-- ))\n"
                         "    case $words[1] in\n");
    for (size_t i = 0; i < commands->count; i++) {
        tl_print(out, "    %s)\n        _arguments -S \\\n", commands->items[i]->name);
        const tl_option *option;
        for (size_t j = 0; (option = tl_option_at(commands->items[i], j)); j++) write_zsh_option(out, option);
        tl_write_string(out, "            '--help[Show options and examples]' '*:file:_files'\n        ;;\n");
    }
    tl_write_string(out, "    esac\n"
                         "}\n"
                         "if [[ $funcstack[1] = _tracelift ]]; then\n"
                         "    _tracelift \"$@\"\n"
                         "else\n"
                         "    compdef _tracelift tracelift\n"
                         "fi\n");
}
