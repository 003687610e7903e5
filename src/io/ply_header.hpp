#pragma once
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binary_number.hpp"
#include "text_cursor.hpp"

namespace morphvq {

/// What a property means to us; x, y and z are also positions in a point.
enum class PlyRole { x, y, z, polygon, strips, ignored };

struct PlyProperty {
  NumberType type = NumberType::float32;
  /// For a list, the type of its length.
  std::optional<NumberType> length_type;
  PlyRole role = PlyRole::ignored;
};

struct PlyElement {
  std::string name;
  std::int64_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  /// Nothing for ASCII.
  std::optional<std::endian> byte_order;
  std::vector<PlyElement> elements;
};

/// Leaves the cursor at the first byte of the data. Throws MeshFault.
[[nodiscard]] PlyHeader parse_ply_header(TextCursor& text);

}  // namespace morphvq
