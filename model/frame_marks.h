// Names that stand in a kernel sample's stack for what the recorder could not unwind. In the sample file they
// are symbols like any other, so other tools show them too.
#pragma once

// The runtime's name for the thread that answers a recorder. The recorder gives it to those that send events
// too.
#define TL_TRACER_THREAD ".NET EventPipe"

// Follows the name of an inlined function wherever a format has no field to say so.
#define TL_INLINED_MARK " [inlined]"

#define TL_MARKS_MODULE "[tracelift]"
// One or more callers are missing here.
#define TL_MISSING_FRAME "[missing frame]"
// The frames beyond were found by frame pointers alone. Not a frame itself.
#define TL_FRAME_POINTER_MARK "[by frame pointer]"
// The leaf of a sample that was taken during a system call or a page fault.
#define TL_KERNEL_FRAME "[kernel]"
// The whole stack of the CPU time that a launched program took to find and load the runtime.
#define TL_HOST_FRAME "[host start-up]"

// The module of a runtime that has no library of its own, as in a single-file app.
#define TL_RUNTIME_MODULE ".NET runtime"

// The recorder's names for the functions of a stripped runtime that it knows by their code.
#define TL_ALLOCATOR_SYMBOL "[allocation helper]"
#define TL_METHOD_STUB_SYMBOL "[loader stub]"
#define TL_JIT_PROBE_SYMBOL "[profiling probe]"
