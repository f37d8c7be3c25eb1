// The symbols of a program that NativeAOT compiled. Its compiler writes an underscore for every dot, plus and
// bracket in a name, and puts the assembly first. So an underscore of the source comes back as a dot.
#pragma once

#include "model/module.h"
#include "model/profile.h"

// The symbols of the types whose objects hold a class's static fields. Other types' start with "_ZTV".
#define TL_STATICS_TYPE_PREFIX "__GCStaticEEType_"

// Whether these are the modules of such a program.
bool tl_is_native_aot(const tl_module_array *modules);

// `program` is the executable's file name, which is normally that of its assembly.

// Fills in the name, module and signature as the runtime would report them, or leaves the function alone if
// the symbol is no managed method. False when there is no memory.
bool tl_demangle_method(tl_arena *arena, const char *symbol, const char *program, tl_function *function);

typedef struct {
    const char *name;     // As the runtime would spell it.
    const char *assembly; // Empty when not known.
} tl_demangled_type;

// `mangled` is what follows "_ZTV" and the length in a type's symbol. False when there is no memory.
bool tl_demangle_type(tl_arena *arena, const char *mangled, const char *program, tl_demangled_type *type);
