// The keeper of Windows and macOS (see launch/launch.h), and what it needs from each of them. The recorder
// connects to the keeper's port as the runtimes do, and that connection is their channel.
#pragma once

#include "recorder/launch/notes.h"

// Runs the command once the recorder has connected, and returns when all its descendants have ended.
void tl_run_basic_keeper(tl_arena *arena, const tl_launch_plan *plan, const char *port, int recorder);
// Waits for it. False when the other side has gone.
bool tl_receive_note(int channel, tl_note *note);

// A name for DOTNET_DiagnosticPorts that nobody uses. NULL on failure, with errno set.
const char *tl_new_port_name(tl_arena *arena);
// For tl_connect(). NULL when there is no memory.
const char *tl_address_of_port(tl_arena *arena, const char *port);
// Returns its process id, or -1 with errno set.
int tl_start_keeper(tl_arena *arena, const tl_launch_plan *plan, const char *port);
// After it has closed the channel.
void tl_reap_keeper(int pid);

typedef struct tl_listener tl_listener;

// NULL on failure.
tl_listener *tl_listen(tl_arena *arena, const char *port);
// Waits so long for a connection, and returns it, or -1. `*pid` is the process at its other end.
int tl_accept(tl_listener *listener, int milliseconds, int *pid);
void tl_stop_listening(tl_listener *listener);

// The command and its descendants.
typedef struct tl_family tl_family;

// Hands our standard input and output over to the command. NULL on failure, with errno set.
tl_family *tl_start_family(tl_arena *arena, const tl_launch_plan *plan);
// The command's, as from waitpid(); -1 while it runs.
int tl_command_status(tl_family *family);
bool tl_has_family_ended(tl_family *family);
bool tl_is_in_family(const tl_family *family, int pid);
// To the command and to `runtime`, unless that is 0 or they got it from the terminal already.
void tl_signal_family(tl_family *family, int runtime, int signal_number);
