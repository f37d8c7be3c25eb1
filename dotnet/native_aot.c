#include "dotnet/native_aot.h"

#include "base/text.h"
#include "dotnet/display_names.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define CORE_LIBRARY "System.Private.CoreLib"

enum {
    MOST_ASSEMBLY_WORDS = 7,
    DEEPEST_ARGUMENT = 64
};

bool tl_is_native_aot(const tl_module_array *modules) {
    return modules->count && modules->items[0].is_native_program;
}

// A failure sticks in the arena's diag.
typedef struct {
    tl_arena *arena;
    const char *at, *program;
    tl_text out;
    const char *assembly; // Of the first type that names one.
    size_t depth;
    uint64_t array_levels; // A bit for each open bracket: whether it holds an array's element.
    bool is_nested;        // So an underscore is a plus.
} demangler;

static void put(demangler *self, const char *text) {
    tl_text_add_string(self->arena, &self->out, text);
}

static void copy(demangler *self, size_t length) {
    tl_text_add(self->arena, &self->out, self->at, length);
    self->at += length;
}

static bool skip(demangler *self, const char *text) {
    bool found = tl_starts_with(self->at, text);
    if (found) self->at += strlen(text);
    return found;
}

static bool ends_type(const char *at) {
    return !*at || *at == '>' || tl_starts_with(at, "__");
}

static bool read_primitive(demangler *self) {
    static const char *const names[][2] = {{"Bool", "Boolean"},
                                           {"Int8", "SByte"},
                                           {"UInt8", "Byte"},
                                           {"System___Canon", "__Canon"},
                                           {"Char"},
                                           {"Int16"},
                                           {"UInt16"},
                                           {"Int32"},
                                           {"UInt32"},
                                           {"Int64"},
                                           {"UInt64"},
                                           {"IntPtr"},
                                           {"UIntPtr"},
                                           {"Single"},
                                           {"Double"},
                                           {"String"},
                                           {"Object"}};
    for (size_t i = 0; i < TL_COUNT_OF(names); i++) {
        if (!tl_starts_with(self->at, names[i][0]) || !ends_type(self->at + strlen(names[i][0]))) continue;
        self->at += strlen(names[i][0]);
        put(self, "System.");
        put(self, names[i][1] ? names[i][1] : names[i][0]);
        if (!self->assembly) self->assembly = CORE_LIBRARY;
        return true;
    }
    return false;
}

// The length of the program's name, if the text starts with it.
static size_t program_prefix(const char *text, const char *program) {
    size_t length = 0;
    while (program[length] &&
           text[length] == (strchr(LETTERS DIGITS, program[length]) ? program[length] : '_'))
        length++;
    return !program[length] && text[length] == '_' ? length : 0;
}

// An assembly's namespaces nearly always start as its name does, or with one of the framework's roots.
static size_t assembly_prefix(const char *text, bool repeats_whole) {
    size_t first = strspn(text, LETTERS DIGITS), length = first;
    for (int words = 0;
         length && words < MOST_ASSEMBLY_WORDS && text[length] == '_' && text[length + 1] != '_'; words++) {
        const char *rest = text + length + 1;
        bool is_root = tl_starts_with(rest, "System_") || tl_starts_with(rest, "Microsoft_") ||
                       tl_starts_with(rest, "Interop_") || strncmp(rest, text, first + 1) == 0;
        if (repeats_whole ? strncmp(rest, text, length + 1) == 0 : is_root) return length;
        length += 1 + strspn(rest, LETTERS DIGITS);
    }
    return 0;
}

static void read_assembly(demangler *self) {
    bool is_private = skip(self, "S_P_");
    size_t own = is_private ? 0 : program_prefix(self->at, self->program);
    size_t length =
        is_private ? strspn(self->at, LETTERS DIGITS) : TL_MAX(own, assembly_prefix(self->at, true));
    if (!length) length = assembly_prefix(self->at, false);
    char *name = self->assembly ? NULL
                                : tl_format(self->arena, "%s%.*s", is_private ? "System.Private." : "",
                                            (int)length, self->at);
    for (char *at = name; at && (at = strchr(at, '_'));) *at = '.';
    if (name) self->assembly = own && length == own ? self->program : name;
    self->at += length + (length && self->at[length] == '_');
}

static void open_bracket(demangler *self, bool is_array) {
    self->array_levels = self->array_levels << 1 | is_array;
    self->depth++;
    if (!is_array) put(self, "[");
}

static void begin_type(demangler *self) {
    self->is_nested = false;
    skip(self, "Boxed_");
    while (self->depth < DEEPEST_ARGUMENT && skip(self, "__Array<")) open_bracket(self, true);
    if (!read_primitive(self)) read_assembly(self);
}

// C#'s "<>c" and "<>c__DisplayClass3_0", which hold lambdas, and "<Load>d__5", a state machine.
static bool read_generated_class(demangler *self) {
    if (skip(self, "___c__DisplayClass")) {
        put(self, "+<>c__DisplayClass");
        size_t first = strspn(self->at, DIGITS);
        copy(self, first + (self->at[first] == '_' ? 1 + strspn(self->at + first + 1, DIGITS) : 0));
    } else if (tl_starts_with(self->at, "___c") && !strspn(self->at + strlen("___c"), LETTERS DIGITS)) {
        self->at += strlen("___c");
        put(self, "+<>c");
    } else {
        size_t length = tl_starts_with(self->at, "__") ? strspn(self->at + 2, LETTERS DIGITS) : 0;
        if (!length || !tl_starts_with(self->at + 2 + length, "_d__")) return false;
        self->at += 2;
        put(self, "+<");
        copy(self, length);
        skip(self, "_d__");
        put(self, ">d__");
        copy(self, strspn(self->at, DIGITS));
    }
    return self->is_nested = true;
}

// False at the underscores that end the outermost type.
static bool read_underscore(demangler *self) {
    if (read_generated_class(self)) return true;
    if (tl_starts_with(self->at, "__")) {
        if (!self->depth) return false;
        self->at += 2;
        put(self, ",");
        begin_type(self);
        return true;
    }
    size_t digits = strspn(++self->at, DIGITS);
    bool is_arity = digits && !strspn(self->at + digits, LETTERS);
    put(self, is_arity ? "`" : self->is_nested ? "+" : ".");
    self->is_nested |= is_arity;
    return true;
}

// Goes on until the brackets that are open have closed, and the type has ended.
static void read_type(demangler *self) {
    begin_type(self);
    while (*self->at && self->depth < DEEPEST_ARGUMENT) {
        copy(self, strcspn(self->at, "_<>"));
        if (skip(self, "<")) {
            open_bracket(self, false);
            begin_type(self);
        } else if (self->depth && skip(self, ">")) {
            put(self, self->array_levels & 1 ? "[]" : "]");
            self->array_levels >>= 1;
            self->depth--;
        } else if (*self->at != '_' || !read_underscore(self)) {
            return;
        }
    }
}

static const char *take_text(demangler *self) {
    const char *text = tl_copy(self->arena, self->out.items, self->out.count);
    self->out.count = 0;
    return text;
}

bool tl_demangle_type(tl_arena *arena, const char *mangled, const char *program, tl_demangled_type *type) {
    demangler self = {.arena = arena, .at = mangled, .program = program};
    *type = (tl_demangled_type){"[static fields]", CORE_LIBRARY};
    if (tl_starts_with(mangled, TL_STATICS_TYPE_PREFIX)) return true;
    read_type(&self);
    copy(&self, strlen(self.at));
    *type = (tl_demangled_type){take_text(&self), self.assembly ? self.assembly : ""};
    TL_RELEASE(arena, &self.out);
    return tl_ok(arena->diag);
}

// "_Main_b__6_0" is "<Main>b__6_0", and "_Main_g__Add_6_1" is "<Main>g__Add|6_1".
static bool read_generated_method(demangler *self, size_t length) {
    const char *end = self->at + length, *lambda = strstr(self->at, "_b__"),
               *local = strstr(self->at, "_g__");
    const char *mark = lambda ? lambda : local;
    if (*self->at != '_' || !mark || mark == self->at || mark + strlen("_b__") > end) return false;
    self->at += strspn(self->at, "_");
    self->at = TL_MIN(self->at, mark);
    put(self, "<");
    copy(self, TL_MIN((size_t)(mark - self->at), strspn(self->at, LETTERS DIGITS)));
    put(self, lambda ? ">b__" : ">g__");
    self->at = mark + strlen("_b__");
    if (!lambda) copy(self, strspn(self->at, LETTERS DIGITS));
    if (!lambda && skip(self, "_")) put(self, "|");
    copy(self, self->at < end ? (size_t)(end - self->at) : 0);
    return true;
}

// Gives the signature. Overloads after the first have a number after their name.
static const char *read_method(demangler *self) {
    size_t length = strcspn(self->at, "<"), name = length;
    if (read_generated_method(self, length)) return "";
    while (name && strchr(DIGITS, self->at[name - 1])) name--;
    bool is_overload = name > 1 && name < length && self->at[name - 1] == '_';
    const char *signature =
        is_overload ? tl_format(self->arena, "  (overload %.*s)", (int)(length - name), self->at + name) : "";
    const char *end = self->at + length;
    bool is_constructor = tl_starts_with(self->at, "_ctor") || tl_starts_with(self->at, "_cctor");
    if (is_constructor) put(self, ".");
    self->at += is_constructor;
    if (skip(self, "_Main__")) put(self, "<Main>$");
    const char *name_end = is_overload ? end - (length - name) - 1 : end;
    if (self->at < name_end) copy(self, (size_t)(name_end - self->at));
    self->at = end;
    return signature;
}

static const char *with_arguments(demangler *self, const char *signature) {
    if (!signature || !skip(self, "<")) return signature;
    self->depth = 1;
    read_type(self);
    if (self->out.count) self->out.count--; // The closing bracket.
    const char *arguments = take_text(self);
    return arguments ? tl_signature_with_arguments(self->arena, signature, arguments) : NULL;
}

bool tl_demangle_method(tl_arena *arena, const char *symbol, const char *program, tl_function *function) {
    demangler self = {.arena = arena, .at = symbol, .program = program};
    skip(&self, "unbox_");
    if (!strspn(self.at, LETTERS) || !strstr(self.at, "__") || strpbrk(self.at, ":( ")) return true;
    read_type(&self);
    size_t type_length = self.out.count;
    if (skip(&self, "__") && *self.at) {
        put(&self, ".");
        const char *signature = read_method(&self);
        function->name = take_text(&self);
        function->type_length = (uint32_t)type_length;
        function->module = self.assembly && *self.assembly ? self.assembly : program;
        function->signature = with_arguments(&self, signature);
    }
    TL_RELEASE(arena, &self.out);
    return tl_ok(arena->diag);
}
