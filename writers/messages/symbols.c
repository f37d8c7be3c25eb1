// Messages about symbols and source files.
#include "writers/messages/wording.h"

TL_WARNING(
    archived_symbols_skipped, SYMBOLS_SKIPPED,
    "the archive holds over {limit:bytes} of symbols and sources, and the rest were skipped. Unpack it.");
TL_WARNING(symbol_search_stopped, SEARCH_STOPPED,
           "the search for symbols and sources stopped after {files:count} files. Name a smaller folder.");
TL_WARNING(source_edited_original_found, SOURCE_EDITED,
           "{file} was edited after the build. Lines are those of the version that was compiled, which was "
           "found too.");
TL_WARNING(source_edited, SOURCE_EDITED,
           "{file} was edited after the build: it does not have the PDB's checksum, so its lines may have "
           "moved. Give the sources of that build with --source.");
TL_WARNING(source_edited_not_shown, SOURCE_EDITED,
           "{file} was edited after the build: it does not have the PDB's checksum, so it is not shown. Give "
           "the sources of that build with --source.");
TL_WARNING(source_differs, SOURCE_DIFFERS,
           "{file} differs between the builds that were recorded, so its lines do not add up. Analyse one "
           "build at a time.");
TL_WARNING(pdb_of_other_build, SYMBOLS_MISMATCH,
           "{file} is from another build than the {module} that ran, and was not used. Give that build's "
           "output folder with --symbols.");
TL_WARNING(windows_pdb, WINDOWS_PDB,
           "{file} is a Windows PDB, which tracelift does not read. Build {module} with "
           "<DebugType>portable</DebugType> and record again, or convert the PDB with Pdb2Pdb.");
TL_WARNING(pdb_damaged, SYMBOLS_DAMAGED,
           "{file} is damaged or is no portable PDB, so {module} has no source lines. Copy it again.");
TL_WARNING(assembly_missing, ASSEMBLY_MISSING,
           "{pdb} was found, but not the assembly that was built with it. Give that build's output folder "
           "with --symbols.");
TL_WARNING(assembly_damaged, SYMBOLS_DAMAGED,
           "{file} is damaged, so its types have no full names or lines. Copy it again.");
TL_WARNING(handlers_inlined, INLINED_HANDLERS,
           "{share:percent} of {file} is in request handlers that the JIT inlined into generated methods "
           "(lambda_method), so it has no function or line of yours. Start the program with `tracelift "
           "record -- COMMAND`, which records what is inlined, or mark the handlers "
           "[MethodImpl(MethodImplOptions.NoInlining)].");
