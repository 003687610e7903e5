#include "morphvq/io/mesh_reader.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "mesh_samples.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/io/table.hpp"
#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Every sample holds the quadrilateral (0,0,0), (2,0,0), (2,1,0), (0,1,-0.5), as two triangles.
std::string corner_lines() { return "0 0 0\n2 0 0\n2 1 0\n0 1 -0.5\n"; }

std::string ascii_ply() {
  return "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
         "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n" +
         corner_lines() + "4 0 1 2 3\n";
}

std::string binary_ply(std::endian order) {
  std::string bytes = std::string("ply\nformat binary_") +
                      (order == std::endian::big ? "big" : "little") +
                      "_endian 1.0\ncomment before end_header\nelement camera 1\nproperty short k\n"
                      "element vertex 4\nproperty double z\nproperty uchar red\n"
                      "property float x\nproperty float y\nelement face 1\n"
                      "property list uchar float texcoord\nproperty list int ushort vertex_index\n"
                      "end_header\n..";
  bytes += bytes_of<double>(order, {0.0}) + "r" + bytes_of<float>(order, {0, 0});
  bytes += bytes_of<double>(order, {0.0}) + "r" + bytes_of<float>(order, {2, 0});
  bytes += bytes_of<double>(order, {0.0}) + "r" + bytes_of<float>(order, {2, 1});
  bytes += bytes_of<double>(order, {-0.5}) + "r" + bytes_of<float>(order, {0, 1});
  return bytes + '\2' + bytes_of<float>(order, {0.25F, 0.75F}) + bytes_of<int>(order, {4}) +
         bytes_of<std::uint16_t>(order, {0, 1, 2, 3});
}

std::string ascii_stl() {
  return "solid a\nfacet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 2 0 0\n"
         "  vertex 2 1 0\n endloop\nendfacet\nfacet normal 0 0 1\n outer loop\n  vertex -0 0 0\n"
         "  vertex +2.0E+00 1 0\n  vertex 0 1 -5e-1\n endloop\nendfacet\nendsolid";
}

std::string binary_stl(std::string title, int declared_facets = 2) {
  constexpr auto order = std::endian::little;
  title.resize(80, ' ');
  return title + bytes_of<int>(order, {declared_facets}) +
         bytes_of<float>(order, {0, 0, 1, 0, 0, 0, 2, 0, 0, 2, 1, 0}) + "aa" +
         bytes_of<float>(order, {0, 0, 1, -0.0F, 0, 0, 2, 1, 0, 0, 1, -0.5F}) + "aa";
}

std::string obj_vertices() { return "v 0 0 0\nv 2 0 0 1\nv 2 1 0 0.5 0.5 0.5\nv\t0 1 -.5\n"; }
std::string plain_off() { return "OFF\n4 1 0\n" + corner_lines() + "4 0 1 2 3\n"; }

TEST(MeshReader, EveryFormatAndDialectGivesTheSameMesh) {
  const std::vector<MeshSample> samples{
      {"ascii.ply", ascii_ply()},
      {"crlf.PLY", "\xEF\xBB\xBF" + replaced(ascii_ply(), "\n", " \r\n")},
      {"cr.ply", replaced(ascii_ply(), "\n", "\r")},
      {"little.ply", binary_ply(std::endian::little)},
      {"big.ply", binary_ply(std::endian::big) + "\n"},
      {"ascii.stl", ascii_stl()},
      {"capitals.STL", replaced(replaced(ascii_stl(), "solid", "SOLID"), "vertex", "VERTEX")},
      {"two_solids.stl", replaced(ascii_stl(), "endfacet\nf", "endfacet\nendsolid\nsolid b\nf")},
      {"binary.stl", binary_stl("scanner")},
      {"solid.stl", binary_stl("solid a\nfacet")},
      {"plain.obj", obj_vertices() + "f 1 2 3 4"},
      {"slashes.obj", "# c\no a\n" + obj_vertices() + "vn 0 0 1\nf 1//1 2/1/1 3/1 4 # c\nl 1 2\n"},
      {"relative.obj", obj_vertices() + "f -4 -3 \\\r\n -2 -1\n"},
      {"plain.off", plain_off()},
      {"bare.off", replaced(plain_off(), "OFF\n", "# c\n\n")},
      {"joined.off", replaced(plain_off(), "OFF\n", "OFF")},
      {"colours.off", "COFF\n4 2 0\n" + replaced(corner_lines(), "\n", " 9 9 9 255\n") +
                          "4 0 1 2 3 1 0 0\n2 0 1\n"}};
  const Points vertices{{0, 0, 0}, {2, 0, 0}, {2, 1, 0}, {0, 1, -0.5}};
  const Faces faces{{0, 1, 2}, {0, 2, 3}};
  const ScratchFolder folder;
  for (const auto& [name, bytes] : samples) {
    SCOPED_TRACE(name);
    const TriangleMesh mesh = read_mesh(folder.write(name, bytes));
    ASSERT_EQ(mesh.vertices.rows(), 4);
    ASSERT_EQ(mesh.faces.rows(), 2);
    EXPECT_EQ(mesh.vertices, vertices);
    EXPECT_EQ(mesh.faces, faces);
  }
}

TEST(MeshReader, TurnsOnlyAMeshThatIsTaggedRas) {
  const ScratchFolder folder;
  const auto third_corner = [&](const std::string& name, const std::string& bytes) {
    const auto file = folder.write(name, bytes);
    EXPECT_EQ(read_mesh(file).vertices.row(3), Point(0, 1, -0.5));
    return Point(read_mesh_in_lps(file).vertices.row(2));
  };
  EXPECT_EQ(third_corner("a.stl", binary_stl("3D Slicer output. SPACE=RAS")), Point(-2, -1, 0));
  EXPECT_EQ(third_corner("b.stl", replaced(ascii_stl(), "solid a", "solid SPACE=RAS")),
            Point(-2, -1, 0));
  EXPECT_EQ(third_corner("c.stl", binary_stl("3D Slicer output. SPACE=LPS")), Point(2, 1, 0));
  EXPECT_EQ(third_corner("d.obj", obj_vertices() + "f 1 2 3 4\n# SPACE=RAS\n"), Point(2, 1, 0));
}

TEST(MeshReader, StripsAlternateRestartAndDropTheirJoints) {
  const std::string strips =
      replaced(replaced(ascii_ply(), "face", "tristrips"), "4 0 1 2 3", "9 0 1 3 2 -1 0 0 1 2");
  const TriangleMesh mesh = read_mesh(ScratchFolder().write("a.ply", strips));
  ASSERT_EQ(mesh.faces.rows(), 3);
  EXPECT_EQ(mesh.faces, (Faces{{0, 1, 3}, {3, 1, 2}, {1, 0, 2}}));
}

TEST(MeshReader, AClosedObjMayEndWithinALineAndHaveUnusedVertices) {
  const std::string text = obj_vertices() + "v 9 9 9\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1";
  EXPECT_EQ(read_mesh(ScratchFolder().write("a.obj", text)).faces.rows(), 4);
}

TEST(MeshReader, KeepsVerticesThatAreNotFinite) {
  const std::string text = "v nan 1e999 -1.#IND\nv 1e-999 0 0\nv 0 1 0\nf 1 2 3\n";
  const TriangleMesh mesh = read_mesh(ScratchFolder().write("a.obj", text));
  EXPECT_TRUE(std::isnan(mesh.vertices(0, 0)));
  EXPECT_TRUE(std::isinf(mesh.vertices(0, 1)));
  EXPECT_TRUE(std::isnan(mesh.vertices(0, 2)));
  EXPECT_EQ(mesh.vertices(1, 0), 0);
}

TEST(MeshReader, NamesTheFileAndTheCauseOfEachFault) {
  const std::vector<std::pair<MeshSample, std::string>> faults{
      {{"empty.ply", ""}, "is empty"},
      {{"page.ply", "<html>"}, "not a PLY file"},
      {{"page.off", "<html>"}, "not an OFF file"},
      {{"page.stl", std::string(200, 'x')}, "not STL"},
      {{"page.obj", "<html>"}, "no vertices"},
      {{"pointer.stl", "version https://git-lfs.github.com/spec/v1\n"}, "git lfs pull"},
      {{"bone.glb", "glTF"}, "Convert"},
      {{"cloud.obj", obj_vertices()}, "point cloud"},
      {{"high.ply", replaced(ascii_ply(), "2 3\n", "2 4\n")}, "vertex 4"},
      {{"low.obj", obj_vertices() + "f -5 1 2\n"}, "vertex -1"},
      {{"zero.obj", obj_vertices() + "f 0 1 2\n"}, "line 5"},
      {{"wraps.off", replaced(plain_off(), "2 3\n", "2 4294967296\n")}, "vertex 4294967296"},
      {{"comma.ply", replaced(ascii_ply(), "-0.5", "-0,5")}, "line 13: expected a number with"},
      {{"flat.ply", replaced(ascii_ply(), "float z", "float w")}, "x, y or z"},
      {{"cut.obj", obj_vertices() + "f 1 2 3"}, "truncated"},
      {{"boasts.ply", replaced(ascii_ply(), "face 1", "face 4000000000")}, "over the limit"},
      {{"boasts.off", replaced(plain_off(), "4 1 0", "4000000 1 0")}, "truncated"},
      {{"boasts.stl", binary_stl("", 2'000'000'000)}, "declares 2000000000 triangles"},
      {{"surplus.ply", ascii_ply() + "3 0 1 2\n"}, "more than its header"},
      {{"surplus.off", plain_off() + "3 0 1 2\n"}, "more faces"},
      {{"surplus.stl", binary_stl("", 1)}, "holds 2"}};
  const ScratchFolder folder;
  for (const auto& [sample, cause] : faults) {
    const auto file = folder.write(sample.name, sample.bytes);
    EXPECT_THAT(input_error_of([&] { return read_mesh(file); }),
                AllOf(HasSubstr(file.string()), HasSubstr(cause)));
  }
  EXPECT_THAT(input_error_of([&] { return read_mesh(folder / "absent.ply"); }),
              HasSubstr("absent.ply: cannot be read"));
}

TEST(MeshReader, RefusesAFileCutAtAnyByte) {
  const ScratchFolder folder;
  for (const MeshSample& sample : std::vector<MeshSample>{{"a.ply", ascii_ply()},
                                                          {"b.ply", binary_ply(std::endian::big)},
                                                          {"a.stl", ascii_stl()},
                                                          {"b.stl", binary_stl("solid")},
                                                          {"a.off", plain_off()}}) {
    for (std::size_t length = 0; length <= sample.bytes.find_last_not_of('\n'); ++length) {
      const auto file =
          folder.write(std::to_string(length) + sample.name, sample.bytes.substr(0, length));
      EXPECT_NE(input_error_of([&] { return read_mesh(file); }), "") << file;
    }
  }
}

TEST(MeshWriter, KeepsFacesAndSinglePrecisionCoordinates) {
  const ScratchFolder folder;
  const TriangleMesh sphere = icosphere(2);
  write_ply(folder / "sphere.ply", sphere);
  const TriangleMesh mesh = read_mesh(folder / "sphere.ply");
  EXPECT_EQ(mesh.faces, sphere.faces);
  EXPECT_EQ(mesh.vertices.cast<float>(), sphere.vertices.cast<float>());
}

TEST(MeshReader, AgreesWithOtherReadersOnFilesFromRealPrograms) {
  const char* data = std::getenv("MORPHVQ_DATA");
  if (data == nullptr) GTEST_SKIP() << "MORPHVQ_DATA is not set";
  const auto folder = std::filesystem::path(data) / "formats";
  const Table expected = read_table(folder / "expected.csv", {"file", "vertices", "faces"});
  int checked = 0;
  for (std::size_t i = 0; i < expected.rows.size(); ++i) {
    const std::string& file = expected.rows[i].cells[expected.column("file")];
    if (!file.starts_with("meshes/")) continue;
    SCOPED_TRACE(file);
    const auto value = [&](std::string_view column) { return expected.numbers(column)[i].value(); };
    const auto [mesh, space] = read_tagged_mesh(folder / file);
    EXPECT_EQ(space == MeshSpace::lps, expected.rows[i].cells[expected.column("space")] == "LPS");
    EXPECT_EQ(mesh.vertices.rows(), value("vertices"));
    EXPECT_EQ(mesh.faces.rows(), value("faces"));
    // The other readers rounded to single precision.
    EXPECT_TRUE(mesh.vertices.row(0).isApprox(Point(value("x"), value("y"), value("z")), 1e-6));
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace morphvq
