#pragma once

namespace morphvq {

// Defined in a source of their own that cmake/build_facts.cmake writes, so that a new commit
// recompiles nothing else.
extern const char* const built_commit;  ///< "unknown" outside a git checkout.
extern const char* const built_with;    ///< The compiler and the build type.

}  // namespace morphvq
