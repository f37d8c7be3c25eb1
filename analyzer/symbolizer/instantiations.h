// Names for methods and type arguments that the runtime gives only as ids and tokens.
#pragma once

#include "analyzer/symbolizer/methods.h"

// Fills in the name and signature that a compiled body of this method would have. The name stays NULL if it
// is not known. `id` and `type_id` may be 0. False on failure.
bool tl_name_runtime_method(tl_methods *methods, const tl_runtime_method *method, const tl_module *module,
                            tl_function *function);
// Adds a generic method's type arguments to its signature, which makes each instantiation a function of its
// own. False on failure.
bool tl_add_type_arguments(tl_methods *methods, const tl_runtime_method *method, tl_function *function);
const tl_module *tl_module_of_runtime_method(const tl_methods *methods, const tl_runtime_method *method);
