#include <fmt/core.h>

#include "mesh_builder.hpp"
#include "mesh_formats.hpp"
#include "morphvq/io/text.hpp"
#include "text_cursor.hpp"

namespace morphvq {
namespace {

/// Moves to the counts. The keyword is optional; its prefixes ST, C and N announce texture
/// coordinates, colours and normals at the ends of lines. Some files run the first count into it.
void skip_off_keyword(TextCursor& text) {
  if (!text.next_word() || is_digit(text.rest().front())) return;
  const std::string start = lower_case(text.rest().substr(0, 8));
  const std::size_t prefix = start.find_first_not_of("stcn");
  if (prefix == std::string::npos || start.compare(prefix, 3, "off") != 0) {
    throw MeshFault("not an OFF file, as it does not begin with \"OFF\"");
  }
  if (text.rest().starts_with("nOFF")) throw MeshFault("nOFF, of any dimension, cannot be read");
  text.skip_characters(prefix + 3);
  if (!text.next_word()) throw MeshFault::cut_short("it ends after its first word");
  if (text.rest().starts_with("BINARY")) throw MeshFault("binary OFF cannot be read");
}

void start_off_record(TextCursor& text, std::int64_t done, std::int64_t count,
                      std::string_view things) {
  text.skip_line();
  if (!text.next_word()) {
    throw MeshFault::cut_short(fmt::format("it ends after {} of {} {}", done, count, things));
  }
}

}  // namespace

TaggedMesh parse_off(std::string_view bytes) {
  TextCursor text(bytes);
  skip_off_keyword(text);
  const std::int64_t vertex_count = text.integer();
  const std::int64_t face_count = text.integer();
  check_declared(vertex_count, face_count);

  MeshBuilder mesh;
  for (std::int64_t vertex = 0; vertex < vertex_count; ++vertex) {
    start_off_record(text, vertex, vertex_count, "vertices");
    mesh.add_vertex({text.number(), text.number(), text.number()});
  }
  std::vector<std::int64_t> corners;
  for (std::int64_t face = 0; face < face_count; ++face) {
    start_off_record(text, face, face_count, "faces");
    corners.clear();
    for (std::int64_t left = text.integer(); left > 0; --left) corners.push_back(text.integer());
    mesh.add_polygon(corners);
  }
  text.skip_line();
  if (text.next_word() && text.word() == "3") text.fail("more faces than the header declares");
  return {mesh.finish()};
}

}  // namespace morphvq
