#include "binary_number.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "morphvq/io/text.hpp"

namespace morphvq {

std::optional<NumberType> number_type(std::string_view name) {
  using enum NumberType;
  // clang-format off
  static const std::map<std::string_view, NumberType> types{
      {"int8", int8}, {"char", int8}, {"signed_char", int8},
      {"uint8", uint8}, {"uchar", uint8}, {"unsigned_char", uint8},
      {"int16", int16}, {"short", int16},
      {"uint16", uint16}, {"ushort", uint16}, {"unsigned_short", uint16},
      {"int32", int32}, {"int", int32}, {"vtktypeint32", int32}, {"vtkidtype", int32},
      {"uint32", uint32}, {"uint", uint32}, {"unsigned_int", uint32}, {"vtktypeuint32", uint32},
      {"int64", int64}, {"long", int64}, {"vtktypeint64", int64},
      {"uint64", uint64}, {"unsigned_long", uint64}, {"vtktypeuint64", uint64},
      {"float32", float32}, {"float", float32},
      {"float64", float64}, {"double", float64}};
  // clang-format on
  const auto found = types.find(lower_case(name));
  if (found == types.end()) return std::nullopt;
  return found->second;
}

std::int64_t count_or_index(double value) {
  if (std::abs(value) <= 0x1p32) {
    const auto whole = static_cast<std::int64_t>(value);
    if (static_cast<double>(whole) == value) return whole;
  }
  throw MeshFault(fmt::format("found {} where the header calls for a count or an index", value));
}

}  // namespace morphvq
