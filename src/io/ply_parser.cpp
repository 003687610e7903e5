#include <fmt/core.h>

#include "binary_number.hpp"
#include "mesh_builder.hpp"
#include "mesh_formats.hpp"
#include "morphvq/io/text.hpp"
#include "ply_header.hpp"

namespace morphvq {
namespace {

/// One record a line.
class AsciiPlyValues {
 public:
  explicit AsciiPlyValues(const TextCursor& text) : text_(text) {}

  bool start_record() { return text_.next_word(); }
  double number(NumberType /*type*/) { return text_.number(); }
  void end_record() { text_.skip_line(); }
  bool has_more_records() { return text_.next_word() && is_digit(text_.rest().front()); }

 private:
  TextCursor text_;
};

class BinaryPlyValues : public BinaryCursor {
 public:
  using BinaryCursor::BinaryCursor;

  [[nodiscard]] bool start_record() const { return !rest().empty(); }
  void end_record() const {}
  /// Some programs end the file with a line break or with padding.
  [[nodiscard]] bool has_more_records() const {
    return rest().find_first_not_of(std::string_view("\0\r\n ", 4)) != std::string_view::npos;
  }
};

template <class Values>
void read_ply_list(Values& values, const PlyProperty& property, std::vector<std::int64_t>& corners,
                   MeshBuilder& mesh) {
  const std::int64_t length = count_or_index(values.number(*property.length_type));
  corners.clear();
  for (std::int64_t i = 0; i < length; ++i) {
    const double value = values.number(property.type);
    if (property.role != PlyRole::ignored) corners.push_back(count_or_index(value));
  }
  if (property.role == PlyRole::polygon) mesh.add_polygon(corners);
  if (property.role == PlyRole::strips) mesh.add_strips(corners);
}

template <class Values>
void read_ply_element(Values& values, const PlyElement& element, MeshBuilder& mesh) {
  if (element.properties.empty()) return;
  const bool is_vertex = element.name == "vertex";
  std::vector<std::int64_t> corners;
  Position position{};
  for (std::int64_t record = 0; record < element.count; ++record) {
    if (!values.start_record()) {
      throw MeshFault::cut_short(fmt::format("it ends after {} of {} records of {}", record,
                                             element.count, excerpt(element.name)));
    }
    for (const PlyProperty& property : element.properties) {
      if (property.length_type) {
        read_ply_list(values, property, corners, mesh);
        continue;
      }
      const double value = values.number(property.type);
      if (property.role != PlyRole::ignored) position[static_cast<int>(property.role)] = value;
    }
    values.end_record();
    if (is_vertex) mesh.add_vertex(position);
  }
}

template <class Values>
TriangleMesh read_ply_body(Values values, const PlyHeader& header) {
  MeshBuilder mesh;
  for (const PlyElement& element : header.elements) read_ply_element(values, element, mesh);
  if (values.has_more_records()) throw MeshFault("the file holds more than its header declares");
  return mesh.finish();
}

}  // namespace

TaggedMesh parse_ply(std::string_view bytes) {
  TextCursor text(bytes);
  const PlyHeader header = parse_ply_header(text);
  const MeshSpace space = space_in(bytes.substr(0, bytes.size() - text.rest().size()));
  if (!header.byte_order) return {read_ply_body(AsciiPlyValues(text), header), space};
  return {read_ply_body(BinaryPlyValues(text.rest(), *header.byte_order), header), space};
}

}  // namespace morphvq
