#include "dotnet/fsharp.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "dotnet/functions.h"

enum {
    MOST_LINE_DIGITS = 7
};

uint32_t tl_line_in_closure_name(const char *name, size_t length) {
    size_t at = length;
    while (at && name[at - 1] != '@') at--;
    uint32_t line = 0;
    for (size_t i = at; at && i < length && i - at < MOST_LINE_DIGITS && name[i] >= '0' && name[i] <= '9';
         i++)
        line = line * 10 + (uint32_t)(name[i] - '0');
    return line;
}

static const char *method_name_of(const tl_function *function) {
    const char *end = function->name + function->type_length;
    return end + (*end == '.');
}

// Without enclosing types or arguments.
static tl_bytes simple_type_of(const tl_function *function) {
    size_t end = TL_MIN(strcspn(function->name, "["), function->type_length), start = end;
    while (start && function->name[start - 1] != '+' && function->name[start - 1] != '.') start--;
    return (tl_bytes){(const uint8_t *)function->name + start, end - start};
}

uint32_t tl_line_of_closure(const tl_function *function) {
    const char *method = method_name_of(function);
    if (strcmp(method, "Invoke") != 0 && strcmp(method, "DirectInvoke") != 0) return 0;
    tl_bytes type = simple_type_of(function);
    return tl_line_in_closure_name((const char *)type.data, type.size);
}

bool tl_is_task_body(const char *function_name) {
    return strchr(function_name, '@') && tl_ends_with(function_name, ".MoveNext");
}

tl_bytes tl_binding_of(const tl_function *function) {
    tl_bytes type = simple_type_of(function);
    const uint8_t *mark = memchr(type.data, '@', type.size);
    if (mark) return (tl_bytes){type.data, (size_t)(mark - type.data)};
    const char *method = method_name_of(function);
    return (tl_bytes){(const uint8_t *)method, strcspn(method, "@")};
}

bool tl_is_collection_module(const char *simple_type_name) {
    static const char *const modules[] = {"ListModule", "ArrayModule",  "SeqModule",     "MapModule",
                                          "SetModule",  "StringModule", "Array2DModule", NULL};
    // It is asked of every call, and nearly none has this ending.
    return tl_ends_with(simple_type_name, "Module") && tl_is_listed(modules, simple_type_name);
}

bool tl_is_lazy_module(const char *simple_type_name) {
    return strcmp(simple_type_name, "SeqModule") == 0;
}

bool tl_steps_sequence(const tl_function *function) {
    static const char *const steps[] = {"MoveNext", "DoMoveNext", "GenerateNext",
                                        "System.Collections.IEnumerator.MoveNext", NULL};
    return tl_is_listed(steps, method_name_of(function));
}

bool tl_helps_collections(const char *function_name) {
    return tl_starts_with(function_name, "Microsoft.FSharp.Primitives.Basics.") ||
           tl_starts_with(function_name, "Microsoft.FSharp.Collections.");
}

bool tl_does_work_of(const tl_function *function, const char *module_function) {
    static const char *const endings[] = {"", "ToFreshConsTail", "AllAcc", "Aux", "Impl", NULL};
    tl_bytes binding = tl_binding_of(function);
    char name[64] = "";
    memcpy(name, binding.data, TL_MIN(binding.size, sizeof name - 1));
    if (tl_starts_with(name, "stableSort") || tl_starts_with(name, "unstableSort"))
        return tl_starts_with(module_function, "Sort");
    size_t length = strlen(module_function);
    return tl_compare_start_any_case(name, module_function, length) == 0 &&
           tl_is_listed(endings, name + length);
}

bool tl_is_async_machinery(const char *function_name) {
    static const char *const machinery[] = {"Microsoft.FSharp.Control.Async*",
                                            "Microsoft.FSharp.Control.FSharpAsync*",
                                            "Microsoft.FSharp.Control.Trampoline*",
                                            "Microsoft.FSharp.Control.Mailbox*",
                                            "Microsoft.FSharp.Control.FSharpMailboxProcessor*",
                                            "Microsoft.FSharp.Control.TaskBuilder*",
                                            "Microsoft.FSharp.Control.BackgroundTaskBuilder*",
                                            "Microsoft.FSharp.Core.CompilerServices.Resumable*",
                                            "<StartupCode$FSharp-Core>.$Async*",
                                            "<StartupCode$FSharp-Core>.$Mailbox*",
                                            "<StartupCode$FSharp-Core>.$Tasks*",
                                            NULL};
    // The runtime's box around a task's state machine has the closure's name among its arguments.
    return tl_is_listed(machinery, function_name) ||
           (tl_starts_with(function_name, "System.Runtime.CompilerServices.AsyncTaskMethodBuilder`1+") &&
            strchr(function_name, '@'));
}

bool tl_is_async_trampoline(const char *function_name) {
    return strcmp(function_name, "Microsoft.FSharp.Control.Trampoline.Execute") == 0;
}
