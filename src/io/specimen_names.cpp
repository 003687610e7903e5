#include "morphvq/io/specimen_names.hpp"

#include <algorithm>

#include "morphvq/io/mesh_reader.hpp"
#include "text.hpp"

namespace morphvq {

std::optional<int> find_specimen(const std::vector<std::string>& names, std::string_view written) {
  const std::string_view stem =
      is_mesh_file(written) ? written.substr(0, written.rfind('.')) : written;
  for (const std::string_view wanted : {written, stem}) {
    const auto exact = std::find(names.begin(), names.end(), wanted);
    if (exact != names.end()) return static_cast<int>(exact - names.begin());
  }
  const auto is_alike = [&](const std::string& name) {
    return same_letters(name, written) || same_letters(name, stem);
  };
  if (std::count_if(names.begin(), names.end(), is_alike) != 1) return std::nullopt;
  return static_cast<int>(std::find_if(names.begin(), names.end(), is_alike) - names.begin());
}

}  // namespace morphvq
