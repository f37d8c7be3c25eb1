// The functions by which tasks suspend and resume methods.
#pragma once

#include <stdbool.h>

// Whether the function stands between an async method and its events, or between it and what runs it.
bool tl_is_task_machinery(const char *function_name);
// Whether it resumes a method after an await. The frames beyond it are not that method's callers, but
// whatever completed the task.
bool tl_resumes_method(const char *function_name);
// Whether it is a part of ASP.NET Core that awaits the user's code. As the innermost await it only shows that
// their own sent no event.
bool tl_awaits_handler(const char *function_name);
