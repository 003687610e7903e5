#pragma once
#include <string>
#include <vector>

namespace morphvq {

/// For each specimen a phrase such as "25 times smaller than usual: check its units", or "".
/// `sizes` are positive lengths, such as roots of areas. The usual sizes are those that the median
/// reaches in steps of less than fourfold, so a range from shrew to whale is ordinary, while a
/// specimen or a batch in centimetres, inches, metres or micrometres is named.
[[nodiscard]] std::vector<std::string> size_remarks(const std::vector<double>& sizes);

}  // namespace morphvq
