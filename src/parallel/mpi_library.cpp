#include "morphvq/parallel/mpi_library.hpp"

#include <mpi.h>

#include <array>

namespace morphvq {

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string description = text.data();
  return description.substr(0, description.find_first_of(",\n"));
}

}  // namespace morphvq
