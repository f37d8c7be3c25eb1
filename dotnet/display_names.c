#include "dotnet/display_names.h"

#include "base/text.h"

#include <stdio.h>

#define DIGITS "0123456789"
#define GENERATED_TYPE "dynamicClass"
#define EXPRESSION_PREFIX GENERATED_TYPE ".lambda_method"
#define REGEX_PREFIX GENERATED_TYPE ".Regex"

typedef struct {
    const char *at, *end;
} span;

// A failure sticks in the arena's diag.
typedef struct {
    tl_arena *arena;
    tl_text text;
    span arguments; // Those of the type that no part of its name has taken yet.
} name_writer;

static span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static bool is_empty(span text) {
    return text.at == text.end;
}

static bool begins(span text, const char *prefix) {
    return (size_t)(text.end - text.at) >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static bool equals(span text, const char *other) {
    return (size_t)(text.end - text.at) == strlen(other) && begins(text, other);
}

static bool is_one_of(char character, const char *characters) {
    while (*characters && *characters != character) characters++;
    return *characters;
}

static bool is_letter(char character) {
    return (unsigned)(character | 0x20) - 'a' <= 'z' - 'a';
}

// The first of the characters, which are punctuation, or the end.
static const char *find(span text, const char *characters) {
    while (text.at < text.end && (is_letter(*text.at) || !is_one_of(*text.at, characters))) text.at++;
    return text.at;
}

// The same, but not inside brackets.
static const char *find_outside(span text, const char *characters) {
    for (size_t depth = 0; text.at < text.end; text.at++) {
        if (is_letter(*text.at)) continue;
        if (!depth && is_one_of(*text.at, characters)) break;
        if (*text.at == '[' || *text.at == '<') depth++;
        if (depth && (*text.at == ']' || *text.at == '>')) depth--;
    }
    return text.at;
}

// Takes the text up to the separator off the front.
static span take_part(span *text, const char *separator) {
    span part = {text->at, find_outside(*text, separator)};
    text->at = part.end + (part.end < text->end);
    return part;
}

static void put(name_writer *out, span text) {
    tl_text_add(out->arena, &out->text, text.at, (size_t)(text.end - text.at));
}

static void put_text(name_writer *out, const char *text) {
    put(out, span_of(text));
}

// Where the "`1" of "List`1" starts; the end if there is none.
static const char *arity_mark_of(span name) {
    const char *at = name.end;
    while (at > name.at && strchr(DIGITS, at[-1])) at--;
    return at > name.at && at < name.end && at[-1] == '`' ? at - 1 : name.end;
}

// Without its namespace, enclosing types and arity. Code that all classes share has T for them.
static void put_simple_name(name_writer *out, span name) {
    for (const char *dot; (dot = find_outside(name, ".+")) < name.end;) name.at = dot + 1;
    name.end = arity_mark_of(name);
    put(out, equals(name, "__Canon") ? span_of("T") : name);
}

// "A.List`1[B.Item[]],C.D" as "List<Item[]>, D".
static void put_arguments(name_writer *out, span list) {
    while (!is_empty(list)) {
        const char *mark = find(list, "[],");
        put_simple_name(out, (span){list.at, mark});
        if (mark == list.end) return;
        list.at = mark + 1;
        if (*mark == '[' && (begins(list, "]") || begins(list, ","))) { // An array.
            list.at = TL_MIN(find(list, "]") + 1, list.end);
            put(out, (span){mark, list.at});
        } else {
            put_text(out, *mark == '[' ? "<" : *mark == ']' ? ">" : ", ");
        }
    }
}

static void put_in_brackets(name_writer *out, span list) {
    if (is_empty(list)) return;
    put_text(out, "<");
    put_arguments(out, list);
    put_text(out, ">");
}

// "List`1" takes one of the type's arguments.
static void put_type_part(name_writer *out, span part) {
    const char *tick = arity_mark_of(part);
    put(out, (span){part.at, tick});
    size_t arity = 0;
    for (const char *at = tick + (tick < part.end); at < part.end; at++)
        arity = TL_MIN(arity * 10 + (size_t)(*at - '0'), UINT8_MAX);
    span taken = {out->arguments.at, out->arguments.at};
    for (; arity && !is_empty(out->arguments); arity--) taken.end = take_part(&out->arguments, ",").end;
    put_in_brackets(out, taken);
    if (!arity || !is_empty(taken)) return;
    for (size_t i = 0; i < arity; i++)
        put_text(out, i ? "," : "<"); // As C# writes a type without its arguments.
    put_text(out, ">");
}

// What C# says in a name that it made up: "<Total>b__3_0" is a lambda in Total, "<Total>g__Add|3_1" a local
// function, and "<Total>d__3" the class of an async method or an iterator. Such names nest.
typedef struct {
    span method, local_function;
    bool is_lambda, is_state_machine;
} source_method;

static bool unwrap(source_method *source) {
    span name = source->method;
    if (!begins(name, "<")) return false;
    span inner = {name.at + 1, name.end};
    inner.end = find_outside(inner, ">");
    if (inner.end == name.end || is_empty(inner)) return false;
    span kind = {inner.end + 1, name.end};
    if (begins(kind, "b__"))
        source->is_lambda = true;
    else if (begins(kind, "g__"))
        source->local_function = (span){kind.at + strlen("g__"), find(kind, "|")};
    else if (begins(kind, "d__") || equals(kind, "d") || begins(kind, "d`"))
        source->is_state_machine = true;
    else if (!equals(kind, "$")) // Top-level statements are "<Main>$".
        return false;
    source->method = inner;
    return true;
}

static source_method source_of(span name) {
    source_method source = {.method = name};
    while (unwrap(&source)) continue;
    return source;
}

// Leaves out the classes that hold C#'s lambdas. Gives the state machine, if the type is one.
static source_method put_type(name_writer *out, span type) {
    const char *bracket = find_outside(type, "[");
    if (bracket < type.end && type.end[-1] == ']') {
        out->arguments = (span){bracket + 1, type.end - 1};
        type.end = bracket;
    }
    for (bool is_first = true; !is_empty(type); is_first = false) {
        span part = take_part(&type, "+");
        if (!is_first && begins(part, "<>c")) continue;
        source_method source = source_of(part);
        if (!is_first && is_empty(type) && source.is_state_machine) return source;
        if (!is_first) put_text(out, "+");
        put_type_part(out, part);
    }
    return (source_method){0};
}

static span arguments_in(const char *signature) {
    const char *start = strchr(signature, '<') ? strstr(signature, "  <") : NULL;
    if (!start) return (span){0};
    span list = span_of(start + strlen("  <"));
    return (span){list.at, find_outside(list, ">")};
}

// Both kinds of state machine are named alike, but only an async method's MoveNext returns nothing.
static const char *kind_of_machine(const tl_function *function, span member) {
    if (!equals(member, "MoveNext") || !*function->signature) return "state machine";
    return tl_starts_with(function->signature, "instance bool") ? "iterator" : "async";
}

static void put_note(name_writer *out, const tl_function *function, source_method source, span member) {
    if (!source.is_lambda && !source.is_state_machine) return;
    char place[32] = "";
    if (source.is_lambda && function->line) snprintf(place, sizeof place, " at line %u", function->line);
    put_text(out, " (");
    if (source.is_state_machine) put_text(out, kind_of_machine(function, member));
    if (source.is_lambda) put_text(out, source.is_state_machine ? " lambda" : "lambda");
    put_text(out, place);
    put_text(out, ")");
    if (!source.is_state_machine || equals(member, "MoveNext")) return;
    put_text(out, ".");
    put(out, member);
}

static void put_function(name_writer *out, const tl_function *function) {
    span member = span_of(function->name + function->type_length + 1);
    source_method source = put_type(out, (span){function->name, function->name + function->type_length});
    if (!source.is_state_machine) {
        source = source_of(member);
        source.is_state_machine = false;
    }
    // What is left of the type's arguments belongs to an F# closure, or to the method that C# moved there.
    bool is_moved = source.is_state_machine || source.method.at != member.at;
    if (!is_moved) put_in_brackets(out, out->arguments);
    put_text(out, ".");
    put(out, source.method);
    if (is_moved) put_in_brackets(out, out->arguments);
    if (!is_empty(source.local_function)) put_text(out, ".");
    put(out, source.local_function);
    put_in_brackets(out, arguments_in(function->signature));
    put_note(out, function, source, member);
}

// Whether it has no type arguments, and no part that a compiler made up.
static bool is_plain(const char *name) {
    for (const char *at = name; *(at += strcspn(at, "`<]")); at++)
        if (*at == '`' || (*at == ']' ? at[1] == '.' : at > name && is_one_of(at[-1], ".+"))) return false;
    return true;
}

bool tl_set_display_name(tl_arena *arena, tl_function *function) {
    const char *name = function->name;
    function->display = strcmp(name, REGEX_PREFIX "*") == 0 ? "compiled regular expressions"
                        : strcmp(name, EXPRESSION_PREFIX "*") == 0
                            ? "compiled expression trees (lambda_method)"
                            : name;
    if (!function->signature) function->signature = "";
    bool has_type = function->type_length && function->type_length < strlen(name);
    if (!has_type || (is_plain(name) && !arguments_in(function->signature).at)) return true;
    name_writer out = {.arena = arena};
    put_function(&out, function);
    function->display = tl_copy(arena, out.text.items, out.text.count);
    TL_RELEASE(arena, &out.text);
    return tl_ok(arena->diag);
}

const char *tl_signature_with_arguments(tl_arena *arena, const char *signature, const char *arguments) {
    const char *gap = strstr(signature, "  (");
    const char *result = tl_copy(arena, signature, gap ? (size_t)(gap - signature) : 0);
    return result ? TL_JOIN(arena, result, "  <", arguments, ">", gap ? gap + strlen("  ") : "") : NULL;
}

static bool is_numbered(const char *name, const char *prefix) {
    return tl_starts_with(name, prefix) && strspn(name + strlen(prefix), DIGITS);
}

void tl_merge_generated_method(tl_function *function) {
    bool is_regex = is_numbered(function->name, REGEX_PREFIX);
    if (!is_regex && !is_numbered(function->name, EXPRESSION_PREFIX)) return;
    function->name = is_regex ? REGEX_PREFIX "*" : EXPRESSION_PREFIX "*";
    function->signature = "";
}

bool tl_is_compiled_expression(const char *function_name) {
    return tl_starts_with(function_name, EXPRESSION_PREFIX);
}
