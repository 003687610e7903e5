#pragma once
#include <string>
#include <vector>

namespace morphvq {

/// The texts as stems of file names that are short, harmless in a shell, and different even where
/// the case of Latin letters does not count. Letters of any script, digits and hyphens stay.
[[nodiscard]] std::vector<std::string> safe_file_stems(const std::vector<std::string>& texts);

}  // namespace morphvq
