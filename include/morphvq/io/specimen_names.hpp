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

/// The same for one of the `rows` of a table that also covers `others`. A row that is exactly one
/// of those does not stand for a specimen that has an exact row of its own.
[[nodiscard]] std::optional<int> specimen_of_row(const std::vector<std::string>& names,
                                                 const std::vector<std::string>& others,
                                                 const std::vector<std::string>& rows,
                                                 std::size_t row);

/// "a, b, c, d, e and 7 more", for a sentence.
[[nodiscard]] std::string some_names(const std::vector<std::string>& names);

}  // namespace morphvq
