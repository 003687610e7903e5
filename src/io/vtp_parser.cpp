#include <fmt/core.h>

#include <pugixml.hpp>

#include "morphvq/io/text.hpp"
#include "text_cursor.hpp"
#include "vtk_cells.hpp"
#include "vtp_blocks.hpp"

namespace morphvq {
namespace {

std::string_view attribute_of(pugi::xml_node node, const char* name) {
  return node.attribute(name).value();
}

std::int64_t declared_count(pugi::xml_node piece, const char* name) {
  return piece.attribute(name).as_llong();
}

/// VTK's XML PolyData. Its arrays are text, base64, or appended after the XML proper.
class VtpFile {
 public:
  explicit VtpFile(std::string_view bytes) : bytes_(bytes) {
    set_aside_appended_data();
    // Without escapes or line ends converted, each text keeps its place and length in the file.
    const pugi::xml_parse_result result = document_.load_buffer_inplace(
        xml_.data(), xml_.size(), pugi::parse_minimal, pugi::encoding_utf8);
    const pugi::xml_node root = document_.child("VTKFile");
    if (!root) throw MeshFault("not a VTP file, as it has no element VTKFile");
    data_ = root.child("PolyData");
    for (const pugi::xml_node piece : data_.children("Piece")) {
      for (const char* cells : {"NumberOfPolys", "NumberOfStrips"}) {
        check_declared(declared_count(piece, "NumberOfPoints"), declared_count(piece, cells));
      }
    }
    if (!result) {
      throw MeshFault(fmt::format("line {}: the XML is truncated or damaged ({})",
                                  line_count(bytes.substr(0, result.offset)), result.description()),
                      "Copy or export the file again.");
    }
    if (!data_) throw MeshFault("it holds no PolyData", "Save the surface as VTP or PLY.");
    read_encoding(root);
  }

  [[nodiscard]] TaggedMesh parse() const {
    MeshBuilder mesh;
    for (const pugi::xml_node piece : data_.children("Piece")) {
      const std::int64_t first = std::ssize(mesh.vertices());
      const std::int64_t points = declared_count(piece, "NumberOfPoints");
      add_vtk_points(numbers(piece.child("Points").child("DataArray"), 3 * points), mesh);
      add_vtk_cells(cells(piece.child("Polys"), declared_count(piece, "NumberOfPolys")),
                    {vtk_polygon}, first, mesh);
      add_vtk_cells(cells(piece.child("Strips"), declared_count(piece, "NumberOfStrips")),
                    {vtk_strip}, first, mesh);
    }
    return {mesh.finish(), space()};
  }

 private:
  /// Raw bytes are no XML. They begin after an underscore.
  void set_aside_appended_data() {
    const std::size_t start = bytes_.find('_', bytes_.find('>', bytes_.find("<AppendedData")));
    xml_ = bytes_.substr(0, start);
    if (start == std::string_view::npos) return;
    xml_ += "</AppendedData></VTKFile>";
    appended_ = bytes_.substr(start + 1);
  }

  void read_encoding(pugi::xml_node root) {
    compressor_ = attribute_of(root, "compressor");
    encoding_ = {.order = attribute_of(root, "byte_order") == "BigEndian" ? std::endian::big
                                                                          : std::endian::little,
                 .has_wide_headers = attribute_of(root, "header_type") == "UInt64",
                 .is_compressed = !compressor_.empty(),
                 .is_base64 = attribute_of(root.child("AppendedData"), "encoding") == "base64"};
  }

  /// Slicer's tag is a string among the field data, stored as an array of characters.
  [[nodiscard]] MeshSpace space() const {
    const pugi::xml_node tag = data_.child("FieldData").find_child_by_attribute("Name", "SPACE");
    if (!tag) return MeshSpace::none;
    std::string text = "SPACE=";
    for (const double code : all_numbers(tag, NumberType::uint8, 256)) {
      text += static_cast<char>(count_or_index(code));
    }
    return space_in(text);
  }

  [[nodiscard]] VtkCells cells(pugi::xml_node section, std::int64_t count) const {
    if (count == 0) return {};
    VtkNumbers ends = numbers(section.find_child_by_attribute("Name", "offsets"), count);
    const std::int64_t corners = count_or_index(ends.back());
    check_declared(0, corners / 3);
    return {std::move(ends),
            numbers(section.find_child_by_attribute("Name", "connectivity"), corners)};
  }

  [[nodiscard]] VtkNumbers numbers(pugi::xml_node array, std::int64_t count) const {
    if (count == 0) return {};
    if (!array) throw MeshFault("a piece lacks its points, offsets or connectivity");
    const std::optional<NumberType> type = number_type(attribute_of(array, "type"));
    if (!type) throw MeshFault("unknown number type " + excerpt(attribute_of(array, "type")));
    VtkNumbers values = all_numbers(array, *type, sizeof(double) * count);
    if (std::ssize(values) != count) {
      throw MeshFault(fmt::format("the array {} has {} numbers where the counts call for {}",
                                  excerpt(attribute_of(array, "Name")), values.size(), count));
    }
    return values;
  }

  [[nodiscard]] VtkNumbers all_numbers(pugi::xml_node array, NumberType type,
                                       std::size_t most_bytes) const {
    if (attribute_of(array, "format") == "ascii") return written_numbers(array.text().get());
    const std::string bytes = stored_bytes(array, most_bytes);
    VtkNumbers values;
    for (BinaryCursor cursor(bytes, encoding_.order); !cursor.rest().empty();) {
      values.push_back(cursor.number(type));
    }
    return values;
  }

  /// Reads the text where it stands in the file, so that a fault names the right line.
  [[nodiscard]] VtkNumbers written_numbers(std::string_view text) const {
    if (text.empty()) return {};
    TextCursor cursor(bytes_.substr(0, text.data() - xml_.data() + text.size()));
    cursor.skip_characters(cursor.rest().size() - text.size());
    VtkNumbers values;
    while (cursor.next_word()) values.push_back(cursor.number());
    return values;
  }

  [[nodiscard]] std::string stored_bytes(pugi::xml_node array, std::size_t most) const {
    if (encoding_.is_compressed && compressor_ != "vtkZLibDataCompressor") {
      throw MeshFault(fmt::format("it is compressed by {}", excerpt(compressor_)),
                      "Save it with the compressor ZLib, or with none.");
    }
    if (attribute_of(array, "format") == "appended") {
      const std::size_t offset = array.attribute("offset").as_ullong();
      if (offset > appended_.size()) throw MeshFault::less_than_declared();
      return decode_vtp_array(appended_.substr(offset), encoding_, most);
    }
    VtpEncoding in_place = encoding_;
    in_place.is_base64 = true;
    return decode_vtp_array(array.text().get(), in_place, most);
  }

  std::string_view bytes_;
  std::string_view appended_;
  std::string xml_;  ///< The document points into it.
  pugi::xml_document document_;
  pugi::xml_node data_;
  std::string_view compressor_;
  VtpEncoding encoding_;  ///< Of the appended data.
};

}  // namespace

TaggedMesh parse_vtp(std::string_view bytes) { return VtpFile(bytes).parse(); }

}  // namespace morphvq
