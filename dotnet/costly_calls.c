#include "dotnet/costly_calls.h"

#include "base/text.h"

enum {
    DYNAMIC_METHOD_FLAG = 0x1
};

static bool starts_with_any(const char *name, const char *const *prefixes) {
    while (*prefixes && !tl_starts_with(name, *prefixes)) prefixes++;
    return *prefixes != NULL;
}

bool tl_allocates_unmanaged_memory(const char *function) {
    static const char *const prefixes[] = {"System.Runtime.InteropServices.Marshal.Alloc",
                                           "System.Runtime.InteropServices.Marshal.StringToHGlobal",
                                           "System.Runtime.InteropServices.Marshal.StringToCoTaskMem",
                                           "System.Runtime.InteropServices.NativeMemory.Al", NULL};
    return starts_with_any(function, prefixes);
}

bool tl_generates_code(const char *function) {
    static const char *const prefixes[] = {"System.Reflection.Emit.", "System.Linq.Expressions.Compiler.",
                                           NULL};
    return starts_with_any(function, prefixes);
}

bool tl_compiles_regex(const char *function) {
    static const char *const prefixes[] = {"System.Text.RegularExpressions.RegexCompiler.",
                                           "System.Text.RegularExpressions.RegexLWCGCompiler.", NULL};
    return starts_with_any(function, prefixes);
}

bool tl_is_generated_method(uint32_t flags, const char *name) {
    return flags & DYNAMIC_METHOD_FLAG && !strstr(name, "IL_STUB");
}

bool tl_is_compiled_regex(const char *name) {
    return tl_starts_with(name, "dynamicClass.Regex");
}

bool tl_prints_stack_traces(const char *module) {
    return strcmp(module, "System.Diagnostics.StackTrace") == 0;
}

bool tl_is_sleep(const char *function) {
    return tl_starts_with(function, "System.Threading.Thread.Sleep");
}
