#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include <cmath>

#include "mesh_samples.hpp"
#include "morphvq/base/random.hpp"
#include "morphvq/io/groups.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Integers = std::vector<std::int64_t>;

/// A heap of triangles on points of any magnitude, as flat arrays too.
struct RandomHeap {
  TriangleMesh mesh;
  std::vector<double> coordinates;
  Integers corners;
  Integers ends;

  explicit RandomHeap(int seed) {
    Random random(seed, "heap");
    const int points = 3 + random.below(30);
    mesh = {Points(points, 3), Faces(1 + random.below(40), 3)};
    for (int i = 0; i < mesh.vertices.size(); ++i) {
      coordinates.push_back(mesh.vertices.data()[i] =
                                std::ldexp(random.normal(), random.below(80) - 40));
    }
    for (int i = 0; i < mesh.faces.size(); ++i) {
      corners.push_back(mesh.faces.data()[i] = random.below(points));
      if (i % 3 == 2) ends.push_back(i + 1);
    }
  }
};

std::string base64_of(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (unsigned i = 0; i < group.size(); ++i) bits |= (group[i] & 255U) << (16 - 8 * i);
    for (unsigned i = 0; i < 4; ++i)
      text += i > group.size() ? '=' : digits[bits >> (18 - 6 * i) & 63U];
  }
  return text;
}

struct VtpStyle {
  std::string format = "ascii";
  std::string encoding = "base64";
  std::endian order = std::endian::little;
  bool wide = false;
  bool compressed = false;

  [[nodiscard]] std::string sizes(const Integers& values) const {
    return wide ? bytes_of(order, values) : bytes_of<int>(order, {values.begin(), values.end()});
  }

  [[nodiscard]] std::string stored(const std::string& bytes) const {
    const auto encoded = [&](const std::string& part) {
      return encoding == "raw" ? part : base64_of(part);
    };
    if (!compressed) return encoded(sizes({std::ssize(bytes)}) + bytes);
    constexpr int block = 48;
    Integers header{(std::ssize(bytes) + block - 1) / block, block, std::ssize(bytes) % block};
    std::string blocks;
    for (std::size_t at = 0; at < bytes.size(); at += block) {
      const std::string plain = bytes.substr(at, block);
      std::vector<Bytef> packed(compressBound(block));
      uLongf size = packed.size();
      compress(packed.data(), &size, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
      blocks.append(packed.data(), packed.data() + size);
      header.push_back(static_cast<std::int64_t>(size));
    }
    return encoded(sizes(header)) + encoded(blocks);
  }

  template <class T>
  std::string array(const char* type, const char* name, const std::vector<T>& values,
                    std::string& appended) const {
    std::string text = format == "ascii" ? fmt::to_string(fmt::join(values, " "))
                                         : stored(bytes_of(order, values));
    const std::size_t offset = appended.size();
    if (format == "appended") appended += std::exchange(text, "");
    return fmt::format("<DataArray type='{}' Name='{}' format='{}' offset='{}'>\n{}\n</DataArray>",
                       type, name, format, offset, text);
  }

  /// One piece for each heap, tagged RAS.
  [[nodiscard]] std::string file(const std::vector<RandomHeap>& heaps) const {
    std::string appended;
    std::string xml = fmt::format(
        "<?xml version='1.0'?>\n<VTKFile byte_order='{}Endian' header_type='UInt{}' {}><PolyData>",
        order == std::endian::big ? "Big" : "Little", wide ? 64 : 32,
        compressed ? "compressor='vtkZLibDataCompressor'" : "");
    const std::vector<std::uint8_t> tag{'R', 'A', 'S', 0};
    xml += "<FieldData>" + array("String", "SPACE", tag, appended) + "</FieldData>";
    for (const RandomHeap& heap : heaps) {
      xml += fmt::format("<Piece NumberOfPoints='{}' NumberOfPolys='{}'>",
                         heap.mesh.vertices.rows(), heap.ends.size());
      xml += "<Points>" + array("Float64", "Points", heap.coordinates, appended) + "</Points>";
      xml += "<Polys>" + array("Int64", "connectivity", heap.corners, appended);
      xml += array("Int64", "offsets", heap.ends, appended) + "</Polys></Piece>";
    }
    xml += "</PolyData>";
    if (format == "appended") {
      xml += fmt::format("<AppendedData encoding='{}'>\n _{}\n</AppendedData>", encoding, appended);
    }
    return xml + "</VTKFile>";
  }
};

struct LegacyStyle {
  bool binary = false;
  bool offsets = false;
  bool grid = false;

  template <class T>
  [[nodiscard]] std::string array(const std::vector<T>& values) const {
    return (binary ? bytes_of(std::endian::big, values) : fmt::to_string(fmt::join(values, " "))) +
           '\n';
  }

  [[nodiscard]] std::string cells(const RandomHeap& heap) const {
    const std::size_t count = heap.ends.size();
    if (offsets) {
      Integers starts = heap.ends;
      starts.insert(starts.begin(), 0);
      return fmt::format("{} {}\nOFFSETS vtktypeint64\n{}CONNECTIVITY vtktypeint64\n{}", count + 1,
                         3 * count, array(starts), array(heap.corners));
    }
    std::vector<int> listed;
    for (const auto face : heap.mesh.faces.rowwise())
      listed.insert(listed.end(), {3, face[0], face[1], face[2]});
    return fmt::format("{} {}\n{}", count, listed.size(), array(listed));
  }

  [[nodiscard]] std::string file(const RandomHeap& heap) const {
    std::string text = fmt::format(
        "# vtk DataFile Version {}\nbone SPACE=RAS\n{}\nDATASET {}\nFIELD f 1\ntime 1 1 double\n{}"
        "POINTS {} double\n{}METADATA\nINFORMATION 0\n\n{} {}",
        offsets ? "5.1" : "3.0", binary ? "BINARY" : "ASCII",
        grid ? "UNSTRUCTURED_GRID" : "POLYDATA", array<double>({0.5}), heap.mesh.vertices.rows(),
        array(heap.coordinates), grid ? "CELLS" : "POLYGONS", cells(heap));
    if (!grid) return text;
    return text + fmt::format("CELL_TYPES {}\n{}", heap.ends.size(),
                              array(std::vector<int>(heap.ends.size(), 5)));
  }
};

void expect_read_as(const MeshSample& sample, const TriangleMesh& expected, MeshSpace space) {
  SCOPED_TRACE(sample.name);
  const TaggedMesh read = read_tagged_mesh(ScratchFolder().write(sample.name, sample.bytes));
  ASSERT_EQ(read.mesh.vertices.rows(), expected.vertices.rows());
  ASSERT_EQ(read.mesh.faces.rows(), expected.faces.rows());
  EXPECT_EQ(read.mesh.vertices, expected.vertices);
  EXPECT_EQ(read.mesh.faces, expected.faces);
  EXPECT_EQ(read.space, space);
}

TEST(WriteThenRead, VtpInEveryEncodingWithTwoPieces) {
  int seed = 0;
  for (const auto& [format, encoding] : {std::pair("ascii", "base64"),
                                         {"binary", "base64"},
                                         {"appended", "base64"},
                                         {"appended", "raw"}}) {
    for (unsigned choice = 0; choice < 32; ++choice, seed += 2) {
      const VtpStyle style{format, encoding,
                           (choice & 1U) != 0 ? std::endian::big : std::endian::little,
                           (choice & 2U) != 0, (choice & 4U) != 0};
      const std::vector heaps{RandomHeap(seed), RandomHeap(seed + 1)};
      expect_read_as({fmt::format("{}.vtp", seed), style.file(heaps)},
                     joined(heaps[0].mesh, heaps[1].mesh), MeshSpace::ras);
    }
  }
}

TEST(WriteThenRead, LegacyVtkInEveryLayout) {
  for (unsigned seed = 0; seed < 64; ++seed) {
    const RandomHeap heap(static_cast<int>(seed));
    const LegacyStyle style{(seed & 1U) != 0, (seed & 2U) != 0, (seed & 4U) != 0};
    expect_read_as({fmt::format("{}.vtk", seed), style.file(heap)}, heap.mesh, MeshSpace::ras);
  }
}

TEST(WriteThenRead, TextFormats) {
  for (int seed = 0; seed < 20; ++seed) {
    const TriangleMesh mesh = RandomHeap(seed).mesh;
    std::string obj = "# 3D Slicer output. SPACE=LPS\n";
    std::string body;
    for (const auto p : mesh.vertices.rowwise()) {
      obj += fmt::format("v {} {} {}\n", p[0], p[1], p[2]);
      body += fmt::format("{} {} {}\n", p[0], p[1], p[2]);
    }
    for (const auto f : mesh.faces.rowwise()) {
      obj += fmt::format("f {} {} {}\n", f[0] + 1, f[1] + 1, f[2] + 1);
      body += fmt::format("3 {} {} {}\n", f[0], f[1], f[2]);
    }
    const std::string off = fmt::format("OFF\n{} {} 0\n", mesh.vertices.rows(), mesh.faces.rows());
    const std::string ply = fmt::format(
        "ply\nformat ascii 1.0\ncomment SPACE=RAS\nelement vertex {}\nproperty double x\n"
        "property double y\nproperty double z\nelement face {}\n"
        "property list uchar int vertex_indices\nend_header\n",
        mesh.vertices.rows(), mesh.faces.rows());
    expect_read_as({"кость 1.obj", obj}, mesh, MeshSpace::lps);
    expect_read_as({"骨 1.off", off + body}, mesh, MeshSpace::none);
    expect_read_as({"عظم 1.ply", ply + body}, mesh, MeshSpace::ras);
  }
}

std::string legacy_quad(std::string_view kind, std::string_view cells) {
  return fmt::format(
      "# vtk DataFile Version 2.0\n\nASCII\nDATASET {}\nPOINTS 4 float\n0 0 0 1 0 0\n0 1 0 1 1 "
      "0\n{}",
      kind, cells);
}

TEST(VtkReader, TakesStripsAndSurfaceCellsAndPassesOverLines) {
  const TriangleMesh square{Points{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
                            Faces{{0, 1, 2}, {2, 1, 3}}};
  const std::string strips = "lines 1 4\n3 0 1 3\ntriangle_strips 1 5\n4 0 1 2 3\nPOINT_DATA 4\n";
  expect_read_as({"strips.vtk", replaced(legacy_quad("POLYDATA", strips), "\n", "\r\n")}, square,
                 MeshSpace::none);
  for (const char* cell : {"0 1 2 3\nCELL_TYPES 2\n4 6", "0 1 2 3\nCELL_TYPES 2\n4 8"}) {
    const std::string cells = std::string("CELLS 2 9\n3 0 1 3\n4 ") + cell;
    expect_read_as({"grid.vtk", legacy_quad("UNSTRUCTURED_GRID", cells)}, square, MeshSpace::none);
  }
  const std::string vtp =
      "<VTKFile><PolyData><Piece NumberOfPoints='4' NumberOfStrips='1'><Points><DataArray "
      "type='Float32' format='ascii'>0 0 0 1 0 0 0 1 0 1 1 0</DataArray></Points><Strips>"
      "<DataArray type='Int32' Name='offsets' format='ascii'>4</DataArray><DataArray type='UInt8' "
      "Name='connectivity' "
      "format='binary'>BAAAAAABAgM=</DataArray></Strips></Piece></PolyData></VTKFile>";
  expect_read_as({"strips.vtp", vtp}, square, MeshSpace::none);
}

TEST(VtkReader, NamesTheFileAndTheCauseOfEachFault) {
  const std::vector heaps{RandomHeap(1)};
  const std::string text = VtpStyle().file(heaps);
  const std::string packed = VtpStyle{.format = "binary", .compressed = true}.file(heaps);
  const std::vector<std::pair<MeshSample, std::string>> faults{
      {{"page.vtk", "<html>"}, "not a legacy VTK"},
      {{"page.vtp", "<html/>"}, "not a VTP"},
      {{"volume.vtk", legacy_quad("STRUCTURED_POINTS", "")}, "segment it"},
      {{"solid.vtk", legacy_quad("UNSTRUCTURED_GRID", "CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n10")},
       "Extract Surface"},
      {{"cloud.vtk", legacy_quad("POLYDATA", "VERTICES 1 2\n1 0\n")}, "point cloud"},
      {{"high.vtk", legacy_quad("POLYDATA", "POLYGONS 1 4\n3 0 1 4\n")}, "vertex 4"},
      {{"surplus.vtk", legacy_quad("POLYDATA", "POLYGONS 1 4\n3 0 1 2\n3 2 1 3\n")}, "holds more"},
      {{"lz4.vtp", replaced(packed, "ZLib", "LZ4")}, "compressor ZLib"},
      {{"flipped.vtp", replaced(packed, "eJ", "eK")}, "compressed block"},
      {{"word.vtp", replaced(text, "3 6 9", "3 x 9")}, "line 9: expected a number"},
      {{"count.vtp", replaced(text, "Points='", "Points='1")}, "the counts call for"}};
  const ScratchFolder folder;
  for (const auto& [sample, cause] : faults) {
    const auto file = folder.write(sample.name, sample.bytes);
    EXPECT_THAT(input_error_of([&] { return read_mesh(file); }),
                AllOf(HasSubstr(file.string()), HasSubstr(cause)));
  }
}

TEST(VtkReader, RefusesAFileCutWithinItsData) {
  const RandomHeap heap(2);
  const std::string raw = VtpStyle{"appended", "raw"}.file({heap});
  const std::string binary = LegacyStyle{.binary = true, .offsets = true}.file(heap);
  const ScratchFolder folder;
  for (const MeshSample& sample :
       std::vector<MeshSample>{{"a.vtp", VtpStyle().file({heap})},
                               {"b.vtp", raw.substr(0, raw.rfind("\n</A"))},
                               {"a.vtk", binary.substr(0, binary.size() - 1)}}) {
    for (std::size_t lost = 1; lost < sample.bytes.size(); lost += 7) {
      const auto file = folder.write(std::to_string(lost) + sample.name,
                                     sample.bytes.substr(0, sample.bytes.size() - lost));
      EXPECT_NE(input_error_of([&] { return read_mesh(file); }), "") << file;
    }
  }
}

/// While it lives, the process may map only 64 MiB more than it has.
class MemoryCap {
 public:
  MemoryCap() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit capped{pages * getpagesize() + (64U << 20U), before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
  }
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

std::string boastful_vtp(int points, const Integers& header) {
  return fmt::format(
      "<VTKFile header_type='UInt64' compressor='vtkZLibDataCompressor'><PolyData><Piece "
      "NumberOfPoints='{}'><Points><DataArray type='Float64' format='binary'>{}AAAAAAAAAAAA"
      "</DataArray></Points></Piece></PolyData></VTKFile>",
      points, base64_of(VtpStyle{.wide = true}.sizes(header)));
}

TEST(MeshLimits, BoastfulHeadersAreRefusedUnderAMemoryCap) {
  const std::string ply =
      "ply\nformat binary_little_endian 1.0\nelement vertex 1000000000\nproperty float x\n"
      "property float y\nproperty float z\nend_header\n";
  const std::string vtk = replaced(legacy_quad("POLYDATA", ""), "S 4", "S 1000000000");
  const std::string billion = "1000000000 vertices are over the limit";
  const std::vector<std::pair<MeshSample, std::string>> boasts{
      {{"a.ply", ply}, billion},
      {{"a.off", "OFF\n1000000000 1 0\n"}, billion},
      {{"a.vtk", vtk}, billion},
      {{"a.vtp", boastful_vtp(1'000'000'000, {})}, billion},
      {{"a.stl", std::string(80, ' ') + bytes_of<int>(std::endian::little, {1'000'000'000})},
       "declares 1000000000 triangles"},
      {{"b.ply", replaced(ply, "1000000000", "99000000")}, "truncated"},
      {{"b.vtk", replaced(vtk, "1000000000", "99000000")}, "truncated"},
      {{"b.vtp", boastful_vtp(4, {1, 4'000'000'000'000, 0, 9})}, "claims 4000000000000 bytes"},
      {{"c.vtp", boastful_vtp(99'000'000, {1, 2'000'000'000, 0, 9})}, "does not hold the"},
      {{"d.vtp", boastful_vtp(99'000'000, {2'000'000'000, 1, 1})}, "truncated"}};
  const ScratchFolder folder;
  // These two have holes, and take no room on the disk.
  std::filesystem::resize_file(folder.write("true.ply", ply), 12'000'000'000);
  std::filesystem::resize_file(folder.write("long.obj", ""), 20'000'000'000);
  const MemoryCap cap;
  const auto refusal = [](const auto& file) {
    return input_error_of([&] { return read_mesh(file); });
  };
  for (const auto& [sample, cause] : boasts) {
    EXPECT_THAT(refusal(folder.write(sample.name, sample.bytes)), HasSubstr(cause));
  }
  EXPECT_THAT(refusal(folder / "true.ply"), HasSubstr(billion));
  EXPECT_THAT(refusal(folder / "long.obj"), HasSubstr("limit of 16 GiB"));
  std::filesystem::resize_file(folder / "long.obj", 2'000'000'000);
  EXPECT_THAT(refusal(folder / "long.obj"), HasSubstr("not enough memory"));
  EXPECT_THAT(input_error_of([&] { return read_groups(folder / "long.obj"); }),
              HasSubstr("limit of 1 GiB"));
}

}  // namespace
}  // namespace morphvq
