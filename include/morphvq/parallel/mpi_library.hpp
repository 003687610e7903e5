#pragma once
#include <string>

namespace morphvq {

/// The name and version of the MPI library that is loaded, such as "Open MPI v4.1.4".
[[nodiscard]] std::string mpi_library();

}  // namespace morphvq
