// Messages of the recorder on Windows and macOS.
#include "writers/messages/wording.h"

TL_ERROR(needs_linux, USAGE, "{option} works only on Linux. Leave it out.");
TL_ERROR(process_closed_to_us, PERMISSION_DENIED,
         "process {pid} belongs to another user, or has more rights. Run tracelift as that user, or as an "
         "administrator.");
TL_ERROR(no_diagnostics_server, UNSUPPORTED_RUNTIME,
         "process {pid} is not a .NET program that can be recorded. It may run on .NET Framework, or have "
         "DOTNET_EnableDiagnostics=0. `tracelift ps` lists those that can be.");
TL_ERROR(no_user_signals, USAGE,
         "--trigger signal cannot work on Windows, which has no signals. Choose another.");
