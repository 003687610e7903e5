#include "morphvq/io/mesh_writer.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <span>
#include <stdexcept>

#include "morphvq/io/atomic_file.hpp"

namespace morphvq {
namespace {

std::string ply_opening(const TriangleMesh& mesh, const Colours& colours) {
  return fmt::format(
      "ply\nformat binary_{}_endian 1.0\ncomment SPACE=LPS\n"
      "element vertex {}\nproperty float x\nproperty float y\nproperty float z\n{}"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      std::endian::native == std::endian::little ? "little" : "big", mesh.vertices.rows(),
      colours.rows() > 0 ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
      mesh.faces.rows());
}

template <class Array>
std::string vtp_array(std::string_view name, int components, const Array& values) {
  if (!values.allFinite()) throw std::domain_error(fmt::format("a mesh's {} is not finite", name));
  return fmt::format(
      "<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"ascii\">\n{}\n"
      "</DataArray>\n",
      std::is_same_v<typename Array::Scalar, int> ? "Int32" : "Float32", name, components,
      fmt::join(std::span(values.data(), values.size()), " "));
}

}  // namespace

void write_ply(const std::filesystem::path& file, const TriangleMesh& mesh,
               const Colours& colours) {
  std::string bytes = ply_opening(mesh, colours);
  std::size_t end = bytes.size();
  bytes.resize(end + mesh.vertices.size() * sizeof(float) + colours.size() + mesh.faces.rows() +
               mesh.faces.size() * sizeof(int));
  const auto append = [&](const auto& triple) {
    std::memcpy(&bytes[end], triple.data(), 3 * sizeof(triple[0]));
    end += 3 * sizeof(triple[0]);
  };
  for (Index vertex = 0; vertex < mesh.vertices.rows(); ++vertex) {
    append(mesh.vertices.row(vertex).cast<float>().eval());
    if (colours.rows() > 0) append(colours.row(vertex));
  }
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    bytes[end++] = 3;
    append(mesh.faces.row(face));
  }
  write_text(file, bytes);
}

void write_vtp(const std::filesystem::path& file, const TriangleMesh& mesh,
               const std::vector<VertexScalars>& scalars) {
  // VTK spells a string as its character codes, ended by a zero.
  constexpr std::string_view layout = R"(<?xml version="1.0"?>
<VTKFile type="PolyData" version="0.1" byte_order="LittleEndian">
<PolyData>
<FieldData>
<Array type="String" Name="SPACE" NumberOfTuples="1" format="ascii">76 80 83 0</Array>
</FieldData>
<Piece NumberOfPoints="{}" NumberOfPolys="{}">
<PointData Scalars="{}">
{}</PointData>
<Points>
{}</Points>
<Polys>
{}{}</Polys>
</Piece>
</PolyData>
</VTKFile>
)";
  std::string point_data;
  for (const auto& [name, values] : scalars) point_data += vtp_array(name, 1, values);
  const auto faces = static_cast<int>(mesh.faces.rows());
  const Eigen::VectorXi face_ends = Eigen::VectorXi::LinSpaced(faces, 3, 3 * faces);
  write_text(file, fmt::format(layout, mesh.vertices.rows(), faces, scalars.at(0).name, point_data,
                               vtp_array("position", 3, Matrix(mesh.vertices.cast<float>())),
                               vtp_array("connectivity", 1, mesh.faces),
                               vtp_array("offsets", 1, face_ends)));
}

}  // namespace morphvq
