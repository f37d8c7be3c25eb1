// The one definition of whose code something is: TL_CATEGORY_OWN, TL_CATEGORY_PACKAGE or
// TL_CATEGORY_FRAMEWORK. Each function judges by the evidence that its caller has.
#pragma once

#include "model/category.h"
#include "model/symbols.h"

// Whether the module is part of .NET or is FSharp.Core, going by its name and folder.
bool tl_is_framework_module(const tl_module *module);

// A module with its symbols, whatever their status.
typedef struct {
    const tl_module *module;
    const tl_symbols *symbols;
} tl_module_evidence;

// `program` is the assembly that was started; it is zeroed when that is not known.
tl_category tl_owner_of_module(tl_module_evidence subject, tl_module_evidence program);
// If not, nobody need look for the program.
bool tl_owner_depends_on_program(tl_module_evidence subject);

// By names alone, for a type or a function whose module's symbols are not at hand. `module_name` may be
// empty.
tl_category tl_owner_of_type(const char *type_name, const char *module_name);
