#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

/// Which of `names` a table means by `written`: the exact name, or else that without a mesh
/// extension, or else the only one that differs in nothing but letter case, the encoding of its
/// accents or, being a number, leading zeros that `written` has lost.
[[nodiscard]] std::optional<int> find_specimen(const std::vector<std::string>& names,
                                               std::string_view written);

}  // namespace morphvq
