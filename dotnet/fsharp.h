// What the names that F# and FSharp.Core make up say about the source.
#pragma once

#include "model/profile.h"

// The line in a closure's name: 24 for "total@24-1". 0 if there is none.
uint32_t tl_line_in_closure_name(const char *name, size_t length);
// The same for the function that is a closure's body; 0 for any other function.
uint32_t tl_line_of_closure(const tl_function *function);
// Whether it is the body of a `task`.
bool tl_is_task_body(const char *function_name);

// The name in the source that a function is written under: "total" for both Shop.total and
// Shop+total@24.Invoke.
tl_bytes tl_binding_of(const tl_function *function);

// Whether the type is one of FSharp.Core's modules, such as ListModule.
bool tl_is_collection_module(const char *simple_type_name);
// Whether its functions leave the work until the elements are asked for.
bool tl_is_lazy_module(const char *simple_type_name);
// Whether the function is one of those that implement the collection modules.
bool tl_helps_collections(const char *function_name);
// Whether such a function does the work of a collection module's function, which often leaves no frame of its
// own: List.mapToFreshConsTail and IEnumerator+map@99.DoMoveNext both do Map's.
bool tl_does_work_of(const tl_function *function, const char *module_function);
// Whether it runs a step of a lazy sequence, and so calls the stage before it.
bool tl_steps_sequence(const tl_function *function);

// Whether the function is part of how FSharp.Core runs `async`, `task` and agents.
bool tl_is_async_machinery(const char *function_name);
// Whether it is the loop that runs the steps of an `async`.
bool tl_is_async_trampoline(const char *function_name);
