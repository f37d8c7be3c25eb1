#pragma once

// Cuts small inputs for each target out of a file, into FOLDER/TARGET/. A file that no target takes is
// skipped.
void cut_seeds(const char *folder, const char *path);
