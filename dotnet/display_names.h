// Names for people to read, made from those that compilers and the runtime give.
#pragma once

#include "model/profile.h"

// A generic method's signature carries its type arguments, as in "int64  <Shop.Cheap,System.__Canon>(int64)".
// NULL when there is no memory.
const char *tl_signature_with_arguments(tl_arena *arena, const char *signature, const char *arguments);

// Sets `display` from the function's name, signature and line: "Shop.Cart.Total (lambda at line 12)",
// "System.Array.Sort<Int32, T>". Names that F# made are kept. False when there is no memory.
bool tl_set_display_name(tl_arena *arena, tl_function *function);

// The framework numbers the methods that it generates for regular expressions and expression trees. This
// gives all those of a kind one name, and leaves any other function as it is.
void tl_merge_generated_method(tl_function *function);
// Whether it was generated from an expression tree, and so may have had the user's code inlined into it.
bool tl_is_compiled_expression(const char *function_name);
