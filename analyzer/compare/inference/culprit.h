// Names the part of a program that explains a change best, and the user's line that leads to it.
#pragma once

#include "analyzer/compare/inference/study.h"

// `cost` is the change to explain. False if no function, call or module explains enough of it.
bool tl_find_culprit(const tl_study *study, double cost, tl_program_part *culprit);
// Sets the culprit's file and line, where they are known.
bool tl_locate_culprit(const tl_study *study, tl_program_part part, double cost, tl_culprit *culprit);
