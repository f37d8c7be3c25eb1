#include "dotnet/heap_types.h"

#include "base/hash.h"
#include "base/text.h"

// These are beginnings of full names, written so that they also match dotnet-gcdump's spelling.
static const char *const containers[] = {
    "System.Collections.",
    "System.Threading.Channels.",
    "System.Threading.Tasks.Dataflow.",
    "System.Threading.Tasks.Task",
    "System.Threading.CancellationTokenSource",
    "System.Threading.SemaphoreSlim",
    "System.Threading.ThreadLocal",
    "System.Runtime.CompilerServices.ConditionalWeakTable",
    "System.Runtime.CompilerServices.StrongBox",
    "System.ComponentModel.BindingList",
    "System.ComponentModel.EventHandlerList",
    "System.Text.StringBuilder",
    "System.IO.MemoryStream",
    "System.Lazy",
    "System.Tuple",
    "Microsoft.FSharp.",
    NULL,
};

static const char *const delegates[] = {"System.Action",
                                        "System.Func",
                                        "System.EventHandler",
                                        "System.ComponentModel.PropertyChangedEventHandler",
                                        "Microsoft.FSharp.Control.FSharpHandler",
                                        NULL};

// Parts that are not nested in the type that they belong to.
static const struct {
    const char *part, *whole;
} loose_parts[] = {
    {"System.Threading.TimerQueueTimer", "System.Threading.TimerQueue"},
    {"System.Collections.Generic.LinkedListNode", "System.Collections.Generic.LinkedList"},
};

static bool starts_with_any(const char *name, const char *const *beginnings) {
    for (; *beginnings; beginnings++)
        if (tl_starts_with(name, *beginnings)) return true;
    return false;
}

static const char *whole_of(const char *name) {
    for (size_t i = 0; i < TL_COUNT_OF(loose_parts); i++)
        if (tl_starts_with(name, loose_parts[i].part)) return loose_parts[i].whole;
    return NULL;
}

bool tl_is_generated_type(const char *name) {
    size_t length = strcspn(name, "[");
    const char *nested = strstr(name, "+<");
    return name[0] == '<' || (nested && nested < name + length) || memchr(name, '@', length) ||
           strstr(name, "AsyncStateMachineBox");
}

// Without its assembly, a nested type has only its simple name.
static bool is_nested(const char *name) {
    size_t length = strcspn(name, "[<");
    return memchr(name, '+', length) || !memchr(name, '.', length);
}

bool tl_is_delegate_type(const tl_heap_type *type) {
    return type->is_delegate || (!type->is_array && starts_with_any(type->name, delegates));
}

bool tl_delegate_field_may_hold(const char *field, const tl_heap_type *target) {
    return !target->is_array || strcmp(field, "_methodBase") != 0;
}

bool tl_is_reflection_cache(const tl_heap_type *type) {
    return strcmp(type->name, "System.RuntimeType+RuntimeTypeCache") == 0 ||
           strcmp(type->name, "RuntimeTypeCache") == 0;
}

tl_heap_role tl_role_of_type(const tl_heap_type *type) {
    if (type->is_array || tl_is_delegate_type(type)) return TL_HEAP_ROLE_CONTAINER;
    if (type->owner == TL_CATEGORY_OWN || type->is_unnamed || tl_is_generated_type(type->name))
        return TL_HEAP_ROLE_OBJECT;
    if (whole_of(type->name) || is_nested(type->name)) return TL_HEAP_ROLE_PART;
    return starts_with_any(type->name, containers) ? TL_HEAP_ROLE_CONTAINER : TL_HEAP_ROLE_OBJECT;
}

uint64_t tl_family_of_type(const tl_heap_type *type) {
    const char *whole = whole_of(type->name), *name = whole ? whole : type->name;
    return XXH3_64bits(name, strcspn(name, "+`[<"));
}

bool tl_has_no_references(const char *type) {
    static const char *const types[] = {
        "Object", "ValueType", "Enum",   "Boolean",  "Char",     "Byte",          "SByte",   "Int16",
        "UInt16", "Int32",     "UInt32", "Int64",    "UInt64",   "IntPtr",        "UIntPtr", "Single",
        "Double", "Decimal",   "Guid",   "DateTime", "TimeSpan", "DateTimeOffset"};
    for (size_t i = 0; tl_starts_with(type, "System.") && i < TL_COUNT_OF(types); i++)
        if (strcmp(type + strlen("System."), types[i]) == 0) return true;
    return false;
}

static tl_bytes text_between(const char *start, const char *end) {
    return (tl_bytes){(const uint8_t *)start, (size_t)(end - start)};
}

tl_bytes tl_field_as_written(const char *field) {
    // C# puts the name of a property, a captured parameter or an async method's variable in angle brackets.
    const char *close = field[0] == '<' ? strrchr(field, '>') : NULL, *end = field + strlen(field);
    if (close && close > field + 1 &&
        (strcmp(close, ">k__BackingField") == 0 || strcmp(close, ">P") == 0 ||
         tl_starts_with(close, ">5__") || strcmp(close, ">i__Field") == 0))
        return text_between(field + 1, close);
    if (strcmp(field, "<>4__this") == 0) return text_between(end - strlen("this"), end);
    // F# appends an at sign, and often a line.
    const char *mark = strrchr(field, '@');
    bool is_marked = mark && mark != field && !mark[1 + strspn(mark + 1, "0123456789-")];
    return text_between(field, is_marked ? mark : end);
}

const char *tl_static_label(tl_arena *arena, const char *field, bool per_thread) {
    tl_bytes name = tl_field_as_written(field);
    return tl_format(arena, "%sstatic %.*s", per_thread ? "thread " : "", (int)name.size,
                     (const char *)name.data);
}

const char *tl_declaring_type_as_written(const char *type) {
    const char *end = tl_starts_with(type, "<StartupCode$") ? strstr(type, ">.$") : NULL;
    return end ? end + strlen(">.$") : type;
}

bool tl_is_adding_method(const char *name) {
    static const char *const verbs[] = {
        "Add",    "TryAdd",    "GetOrAdd", "GetOrCreate",    "GetValue", "Set",   "set_Item",
        "Insert", "Enqueue",   "Push",     "Post",           "Send",     "Write", "TryWrite",
        "Append", "Subscribe", "Register", "UnsafeRegister", "add_",     "Union", NULL};
    static const char *const ends_of_tasks[] = {"SetResult", "SetException", NULL};
    return starts_with_any(name, verbs) && !starts_with_any(name, ends_of_tasks);
}
