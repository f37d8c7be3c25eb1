// Windows has no fork(), so the keeper is this program, started again with arguments of its own.
#pragma once

#include <stdbool.h>

// False, at once, if the arguments are not a keeper's.
bool tl_act_as_keeper(int argc, char **argv);
