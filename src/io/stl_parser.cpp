#include <fmt/core.h>

#include <bit>

#include "binary_number.hpp"
#include "mesh_builder.hpp"
#include "mesh_formats.hpp"
#include "morphvq/io/text.hpp"
#include "text_cursor.hpp"

namespace morphvq {
namespace {

constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = stl_title_bytes + sizeof(std::uint32_t);
constexpr std::size_t stl_facet_bytes = 50;

/// Gives identical corners one vertex, numbered by first appearance: a hash table, probed linearly.
class CornerWelder {
 public:
  explicit CornerWelder(MeshBuilder& mesh) : mesh_(mesh), slots_(1024, unused) {}

  int vertex_at(Position position) {
    for (double& coordinate : position) coordinate += 0.0;  // -0 becomes 0.
    if (2 * mesh_.vertices().size() > slots_.size()) grow();
    int& slot = slot_of(position);
    if (slot == unused) {
      slot = static_cast<int>(mesh_.vertices().size());
      mesh_.add_vertex(position);
    }
    return slot;
  }

 private:
  using Bits = std::array<std::uint64_t, 3>;
  static constexpr int unused = -1;

  int& slot_of(const Position& position) {
    const auto bits = std::bit_cast<Bits>(position);
    std::uint64_t hash = 0;
    for (const std::uint64_t word : bits) hash = (std::rotl(word, 32) ^ hash) * 0x9E3779B97F4A7C15U;
    const std::size_t mask = slots_.size() - 1;
    std::size_t i = hash >> static_cast<unsigned>(std::countl_zero(mask));
    while (slots_[i] != unused && std::bit_cast<Bits>(mesh_.vertices()[slots_[i]]) != bits) {
      i = (i + 1) & mask;
    }
    return slots_[i];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), unused);
    int vertex = 0;
    for (const Position& position : mesh_.vertices()) slot_of(position) = vertex++;
  }

  MeshBuilder& mesh_;
  std::vector<int> slots_;
};

/// Binary files may begin with "solid" too, but their count of facets has a zero or control byte.
bool is_ascii_stl(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, stl_header_bytes + stl_facet_bytes);
  if (std::any_of(start.begin(), start.end(), [](unsigned char c) { return c < '\t'; })) {
    return false;
  }
  TextCursor text(bytes);
  return text.next_word() && lower_case(text.word()).starts_with("solid");
}

TriangleMesh parse_ascii_stl(std::string_view bytes) {
  MeshBuilder mesh;
  CornerWelder welder(mesh);
  std::vector<std::int64_t> corners;
  bool is_closed = false;
  for (TextCursor text(bytes); text.next_word(); text.skip_line()) {
    const std::string_view keyword = text.word();
    if (same_letters(keyword, "vertex")) {
      corners.push_back(welder.vertex_at({text.number(), text.number(), text.number()}));
      is_closed = false;
    } else if (same_letters(keyword, "endloop") || same_letters(keyword, "endfacet")) {
      if (corners.empty()) continue;
      if (corners.size() < 3) text.fail("a facet has fewer than three vertices");
      mesh.add_polygon(corners);
      corners.clear();
    } else if (same_letters(keyword.substr(0, 8), "endsolid") ||
               (same_letters(keyword, "end") && same_letters(text.word(), "solid"))) {
      is_closed = corners.empty();
    }
  }
  if (!is_closed) throw MeshFault::cut_short("it does not end with endsolid");
  return mesh.finish();
}

std::size_t binary_stl_facet_count(std::string_view bytes) {
  if (bytes.size() < stl_header_bytes) throw MeshFault::cut_short("it ends within the STL header");
  const std::size_t count =
      load_number<std::uint32_t>(&bytes[stl_title_bytes], std::endian::little);
  const std::size_t room = (bytes.size() - stl_header_bytes) / stl_facet_bytes;
  const std::string mismatch =
      fmt::format("as a binary STL it declares {} triangles and holds {}", count, room);
  if (room < count) {
    throw MeshFault("the file is truncated or not STL: " + mismatch, "Copy or export it again.");
  }
  check_declared(0, static_cast<std::int64_t>(count));
  const std::string_view surplus = bytes.substr(stl_header_bytes + count * stl_facet_bytes);
  if (room > count && surplus.find_first_not_of('\0') != std::string_view::npos) {
    throw MeshFault(mismatch);
  }
  return count;
}

TriangleMesh parse_binary_stl(std::string_view bytes) {
  MeshBuilder mesh;
  CornerWelder welder(mesh);
  const std::size_t count = binary_stl_facet_count(bytes);
  for (std::size_t facet = 0; facet < count; ++facet) {
    const char* floats = &bytes[stl_header_bytes + facet * stl_facet_bytes];
    const auto value = [&](std::size_t i) {
      return static_cast<double>(load_number<float>(floats + 4 * i, std::endian::little));
    };
    const auto corner = [&](std::size_t i) -> std::int64_t {
      return welder.vertex_at({value(i), value(i + 1), value(i + 2)});
    };
    mesh.add_polygon(std::array{corner(3), corner(6), corner(9)});  // The normal comes first.
  }
  return mesh.finish();
}

}  // namespace

TaggedMesh parse_stl(std::string_view bytes) {
  if (is_ascii_stl(bytes)) return {parse_ascii_stl(bytes), space_in(TextCursor(bytes).line())};
  return {parse_binary_stl(bytes), space_in(bytes.substr(0, stl_title_bytes))};
}

}  // namespace morphvq
