#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "mesh_formats.hpp"

namespace morphvq {

/// The number stored at `bytes`, which need not be aligned.
template <class T>
[[nodiscard]] T load_number(const char* bytes, std::endian order) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

enum class NumberType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// The type that PLY or VTK means by a name, in any letter case.
[[nodiscard]] std::optional<NumberType> number_type(std::string_view name);

/// Throws MeshFault unless the value is whole and within ±2^32.
[[nodiscard]] std::int64_t count_or_index(double value);

/// Reads the numbers of a binary mesh file one after another. Throws MeshFault at the end.
class BinaryCursor {
 public:
  BinaryCursor(std::string_view bytes, std::endian order) : bytes_(bytes), order_(order) {}

  [[nodiscard]] std::string_view rest() const { return bytes_; }

  double number(NumberType type) {
    // clang-format off
    switch (type) {
      case NumberType::int8: return take<std::int8_t>();
      case NumberType::uint8: return take<std::uint8_t>();
      case NumberType::int16: return take<std::int16_t>();
      case NumberType::uint16: return take<std::uint16_t>();
      case NumberType::int32: return take<std::int32_t>();
      case NumberType::uint32: return take<std::uint32_t>();
      case NumberType::int64: return take<std::int64_t>();
      case NumberType::uint64: return take<std::uint64_t>();
      case NumberType::float32: return take<float>();
      case NumberType::float64: break;
    }
    // clang-format on
    return take<double>();
  }

 private:
  template <class T>
  double take() {
    if (bytes_.size() < sizeof(T)) end_early();
    const auto value = load_number<T>(bytes_.data(), order_);
    bytes_.remove_prefix(sizeof(T));
    return static_cast<double>(value);
  }

  [[noreturn]] static void end_early() { throw MeshFault::less_than_declared(); }

  std::string_view bytes_;
  std::endian order_;
};

}  // namespace morphvq
