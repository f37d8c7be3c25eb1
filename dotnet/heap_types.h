// What is known about the types and fields that a .NET heap is made of.
#pragma once

#include "base/cursor.h"
#include "model/heap.h"

// Its presence in the core library tells Mono, which lays fields out in its own way.
#define TL_TYPE_ONLY_IN_MONO "Mono.RuntimeClassHandle"
// Each collectible AssemblyLoadContext has one. It holds the context's statics, and all the context's objects
// refer to it.
#define TL_LOADER_ALLOCATOR "System.Reflection.LoaderAllocator"

// How a user thinks of a type's objects.
typedef enum {
    TL_HEAP_ROLE_OBJECT,    // A thing of its own.
    TL_HEAP_ROLE_CONTAINER, // An array, collection, queue or event. It belongs to the field that holds it.
    TL_HEAP_ROLE_PART,      // The inside of one of the other two: a node, a segment, a table.
} tl_heap_role;

tl_heap_role tl_role_of_type(const tl_heap_type *type);
// From its metadata, or else from its name.
bool tl_is_delegate_type(const tl_heap_type *type);
// A delegate's fields are declared as Object, but its cached method is never an array.
bool tl_delegate_field_may_hold(const char *field, const tl_heap_type *target);
// The runtime's cache of one type's members, which fills as reflection asks for them.
bool tl_is_reflection_cache(const tl_heap_type *type);
// The same number for a type and for its parts.
uint64_t tl_family_of_type(const tl_heap_type *type);

// A closure's or a state machine's.
bool tl_is_generated_type(const char *name);
// Whether the type is known, even without its metadata, to have no field that is a reference.
bool tl_has_no_references(const char *type);

// "Name" for <Name>k__BackingField, "sessions" for sessions@6.
tl_bytes tl_field_as_written(const char *field);
// The label of a static field's root: "static sessions". NULL when there is no memory.
const char *tl_static_label(tl_arena *arena, const char *field, bool per_thread);
// F# keeps a module's values in a class of its own: "Shop.Cart" for <StartupCode$shop>.$Shop.Cart.
const char *tl_declaring_type_as_written(const char *type);
// Whether a method of this name puts something into a collection, a queue or an event.
bool tl_is_adding_method(const char *name);
