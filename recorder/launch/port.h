// The socket that launched runtimes connect to before they begin.
#pragma once

#include "base/array.h"

typedef struct {
    int listener;
    int parent; // The folder that holds the port's own.
} tl_port_file;

typedef struct {
    const char *folder, *path;
    TL_ARRAY(tl_port_file) files; // Ours, and one for each other /tmp that a runtime was found to see.
} tl_port;

// Close the port even if this fails.
bool tl_open_port(tl_arena *arena, tl_port *port);
// Whether the process is a .NET program that waits for the port, but sees other folders than we do.
bool tl_misses_port(tl_diag *diag, const tl_port *port, int pid);
// Listens at the same path among that process's folders. False, with errno set, if that is not possible.
bool tl_extend_port(tl_arena *arena, tl_port *port, int pid);
void tl_remove_port(const tl_port *port);
void tl_close_port(const tl_port *port);
