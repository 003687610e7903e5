#include <algorithm>

#include "mesh_builder.hpp"
#include "mesh_formats.hpp"
#include "text_cursor.hpp"

namespace morphvq {
namespace {

/// Corners count from 1, or backwards from the latest vertex.
void read_obj_face(TextCursor& text, std::vector<std::int64_t>& corners, MeshBuilder& mesh) {
  corners.clear();
  while (corners.size() < 3 || !text.at_line_end()) {
    const std::int64_t index = text.integer();
    if (index == 0) text.fail("a face refers to vertex 0, but OBJ counts from 1");
    corners.push_back(index > 0 ? index - 1 : std::ssize(mesh.vertices()) + index);
  }
  mesh.add_polygon(corners);
}

/// Some vertices are in no face, and there are too few faces to close a surface over the others.
bool seems_to_lack_faces(const TriangleMesh& mesh) {
  std::vector<bool> used(mesh.vertices.rows());
  for (Index i = 0; i < mesh.faces.size(); ++i) used[mesh.faces.data()[i]] = true;
  const Index count = std::count(used.begin(), used.end(), true);
  return count < mesh.vertices.rows() && mesh.faces.rows() < 2 * count - 4;
}

}  // namespace

TaggedMesh parse_obj(std::string_view bytes) {
  MeshBuilder builder;
  std::vector<std::int64_t> corners;
  for (TextCursor text(bytes); text.next_word(); text.skip_line()) {
    const std::string_view keyword = text.word();
    if (keyword == "v") builder.add_vertex({text.number(), text.number(), text.number()});
    if (keyword == "f") read_obj_face(text, corners, builder);
  }
  TriangleMesh mesh = builder.finish();
  // OBJ declares no counts, so these two signs together are all that shows a cut among the faces.
  if (!bytes.ends_with('\n') && !bytes.ends_with('\r') && seems_to_lack_faces(mesh)) {
    throw MeshFault("the file seems truncated: it ends within a line, and has vertices in no face",
                    "Copy or export it again or, if it is complete, add a line break at its end.");
  }
  TextCursor after_comments(bytes);
  after_comments.next_word();
  return {std::move(mesh), space_in(bytes.substr(0, bytes.size() - after_comments.rest().size()))};
}

}  // namespace morphvq
