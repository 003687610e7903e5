#include "ply_header.hpp"

#include <algorithm>

#include "mesh_builder.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

NumberType ply_type(std::string_view name, const TextCursor& text) {
  const std::optional<NumberType> type = number_type(name);
  if (!type) text.fail("unknown property type " + excerpt(name));
  return *type;
}

PlyRole ply_role(std::string_view element, std::string_view name, bool is_list) {
  if (element == "vertex" && !is_list) {
    if (name == "x") return PlyRole::x;
    if (name == "y") return PlyRole::y;
    if (name == "z") return PlyRole::z;
  }
  if (is_list && (name == "vertex_indices" || name == "vertex_index")) {
    if (element == "face") return PlyRole::polygon;
    if (element == "tristrips") return PlyRole::strips;
  }
  return PlyRole::ignored;
}

PlyProperty parse_ply_property(TextCursor& text, std::string_view element) {
  PlyProperty property;
  std::string_view type = text.word();
  if (type == "list") {
    property.length_type = ply_type(text.word(), text);
    type = text.word();
  }
  property.type = ply_type(type, text);
  property.role = ply_role(element, lower_case(text.word()), property.length_type.has_value());
  return property;
}

std::optional<std::endian> parse_ply_format(TextCursor& text) {
  const std::string_view format = text.word();
  if (format == "binary_little_endian") return std::endian::little;
  if (format == "binary_big_endian") return std::endian::big;
  if (format != "ascii") text.fail("unknown PLY format " + excerpt(format));
  return std::nullopt;
}

void check_ply_element(const PlyElement& element) {
  const auto has = [&](PlyRole role) {
    return std::any_of(element.properties.begin(), element.properties.end(),
                       [&](const PlyProperty& property) { return property.role == role; });
  };
  if (element.count < 0) throw MeshFault("the header has a negative count");
  if (element.name == "vertex") check_declared(element.count, 0);
  if (element.name == "face") check_declared(0, element.count);
  if (element.count == 0) return;
  if (element.name == "vertex" && !(has(PlyRole::x) && has(PlyRole::y) && has(PlyRole::z))) {
    throw MeshFault("the vertices lack the property x, y or z");
  }
  if (element.name == "face" && !has(PlyRole::polygon)) {
    throw MeshFault("the faces lack the list vertex_indices");
  }
}

}  // namespace

PlyHeader parse_ply_header(TextCursor& text) {
  if (!text.next_word() || !same_letters(text.word(), "ply")) {
    throw MeshFault("not a PLY file, as it does not begin with \"ply\"");
  }
  if (text.rest().find("end_header") == std::string_view::npos) {
    throw MeshFault::cut_short("the header has no end_header");
  }
  PlyHeader header;
  for (std::string_view keyword; keyword != "end_header"; text.skip_line()) {
    if (!text.next_word()) throw MeshFault::cut_short("the header has no end_header");
    keyword = text.word();
    if (keyword == "format") {
      header.byte_order = parse_ply_format(text);
    } else if (keyword == "element") {
      header.elements.push_back({lower_case(text.word()), text.integer(), {}});
    } else if (keyword == "property") {
      if (header.elements.empty()) text.fail("a property comes before any element");
      PlyElement& element = header.elements.back();
      element.properties.push_back(parse_ply_property(text, element.name));
    }
  }
  for (const PlyElement& element : header.elements) check_ply_element(element);
  return header;
}

}  // namespace morphvq
