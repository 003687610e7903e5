#include <fmt/core.h>

#include "binary_number.hpp"
#include "morphvq/io/text.hpp"
#include "text_cursor.hpp"
#include "vtk_cells.hpp"

namespace morphvq {
namespace {

/// A legacy file: lines of keywords, each followed by its numbers as text or big-endian bytes.
class LegacyVtk {
 public:
  explicit LegacyVtk(std::string_view bytes) : text_(bytes) {}

  TaggedMesh parse() {
    const MeshSpace space = read_header();
    seek("POINTS");  // Field data may come first.
    const std::int64_t points = text_.integer();
    check_declared(points, 0);
    add_vtk_points(numbers(3 * points, named_type()), mesh_);
    while (text_.next_word()) {
      const std::string keyword = lower_case(text_.word());
      if (keyword == "point_data" || keyword == "cell_data") break;
      read_section(keyword);
    }
    return {mesh_.finish(), space};
  }

 private:
  MeshSpace read_header() {
    if (lower_case(text_.line()).find("vtk datafile") == std::string::npos) {
      throw MeshFault("not a legacy VTK file, as it does not begin with \"# vtk DataFile\"");
    }
    const MeshSpace space = space_in(text_.line());
    text_.next_word();
    const std::string_view encoding = text_.word();
    is_binary_ = same_letters(encoding, "binary");
    if (!is_binary_ && !same_letters(encoding, "ascii")) text_.fail("expected ASCII or BINARY");
    seek("DATASET");
    const std::string_view kind = text_.word();
    if (!same_letters(kind, "polydata") && !same_letters(kind, "unstructured_grid")) {
      throw MeshFault(fmt::format("it holds a data set of the kind {}, not a mesh", excerpt(kind)),
                      "If it is a volume, segment it and save the surface; or leave it out.");
    }
    return space;
  }

  void read_section(std::string_view keyword) {
    if (keyword == "polygons") {
      add_vtk_cells(cells(), {vtk_polygon}, 0, mesh_);
    } else if (keyword == "triangle_strips") {
      add_vtk_cells(cells(), {vtk_strip}, 0, mesh_);
    } else if (keyword == "vertices" || keyword == "lines") {
      cells();
    } else if (keyword == "cells") {
      const VtkCells mixed = cells();
      seek("CELL_TYPES");
      if (text_.integer() != std::ssize(mixed.ends)) text_.fail("expected one type for each cell");
      add_vtk_cells(mixed, numbers(std::ssize(mixed.ends), NumberType::int32), 0, mesh_);
    } else {
      text_.skip_line();  // Metadata.
    }
  }

  /// Moves past the next line's first word that is `keyword`.
  void seek(std::string_view keyword) {
    for (; text_.next_word(); text_.skip_line()) {
      if (same_letters(text_.word(), keyword)) return;
    }
    throw MeshFault::cut_short(fmt::format("it has no {}", keyword));
  }

  NumberType named_type() {
    const std::string_view name = text_.word();
    const std::optional<NumberType> type = number_type(name);
    if (!type) text_.fail("unknown number type " + excerpt(name));
    return *type;
  }

  VtkNumbers numbers(std::int64_t count, NumberType type) {
    VtkNumbers values;
    if (is_binary_) {
      text_.skip_line();
      BinaryCursor bytes(text_.rest(), std::endian::big);
      while (std::ssize(values) < count) values.push_back(bytes.number(type));
      text_.skip_characters(text_.rest().size() - bytes.rest().size());
      if (!text_.at_line_end() && !is_letter(text_.rest().front())) more_than_declared();
      return values;
    }
    while (std::ssize(values) < count) {
      if (!text_.next_word()) throw MeshFault::less_than_declared();
      values.push_back(text_.number());
    }
    if (text_.next_word() && !is_letter(text_.rest().front())) more_than_declared();
    return values;
  }

  [[noreturn]] void more_than_declared() const {
    text_.fail("a section holds more than its header declares");
  }

  VtkCells cells() {
    const std::int64_t count = text_.integer();
    const std::int64_t size = text_.integer();
    check_declared(0, count);
    TextCursor ahead = text_;
    ahead.skip_line();
    if (!same_letters(ahead.rest().substr(0, 7), "offsets")) return counted_cells(count, size);
    // Since version 5.1 there are two arrays, and the offsets begin with a zero.
    seek("OFFSETS");
    VtkNumbers ends = numbers(count, named_type());
    if (!ends.empty()) ends.erase(ends.begin());
    seek("CONNECTIVITY");
    return {std::move(ends), numbers(size, named_type())};
  }

  /// The older layout, in which each cell begins with its number of corners.
  VtkCells counted_cells(std::int64_t count, std::int64_t size) {
    const VtkNumbers listed = numbers(size, NumberType::int32);
    VtkCells found;
    for (auto next = listed.begin(); next != listed.end();) {
      const std::int64_t corners = count_or_index(*next++);
      if (corners < 0 || corners > listed.end() - next) {
        throw MeshFault("a cell has more corners than its section holds");
      }
      found.corners.insert(found.corners.end(), next, next + corners);
      found.ends.push_back(static_cast<double>(found.corners.size()));
      next += corners;
    }
    if (std::ssize(found.ends) != count) {
      throw MeshFault(
          fmt::format("a section declares {} cells and holds {}", count, found.ends.size()));
    }
    return found;
  }

  TextCursor text_;
  bool is_binary_ = false;
  MeshBuilder mesh_;
};

}  // namespace

TaggedMesh parse_vtk(std::string_view bytes) { return LegacyVtk(bytes).parse(); }

}  // namespace morphvq
