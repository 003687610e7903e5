// The formats of IDAV Landmark and Checkpoint, MeshLab, and Avizo and Amira.
#include <fmt/core.h>

#include <array>
#include <map>
#include <pugixml.hpp>

#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

struct AvizoHeader {
  int line = 0;
  int markers = 0;
  double millimetres_per_unit = 1;
  /// For marks such as @1, the position of the set whose coordinates follow them.
  std::map<std::string, std::size_t, std::less<>> sets;

  void take(const LandmarkText& source, const NumberedLine& next) {
    const std::vector<std::string> words = next.words();
    if (words.size() == 3 && words[0] == "define" && words[1] == "Markers") {
      line = next.number;
      markers = source.count(line, words[2], max_landmarks);
    }
    const std::size_t coordinates = next.text.find("Coordinates");
    if (coordinates == std::string_view::npos) return;
    if (const std::size_t mark = next.text.find('@'); mark != std::string_view::npos) {
      sets.try_emplace(std::string(next.text.substr(mark)), sets.size());
    } else if (const std::size_t quote = next.text.find('"', coordinates);
               quote != std::string_view::npos) {
      const std::string_view unit = next.text.substr(quote + 1);
      millimetres_per_unit = source.millimetres_in(next.number, unit.substr(0, unit.find('"')));
    }
  }
};

}  // namespace

PointLists parse_idav_points(const LandmarkText& source) {
  std::vector<NumberedLine> lines = source.lines();
  if (!lines.empty() && lower_case(lines[0].text).starts_with("version"))
    lines.erase(lines.begin());
  if (lines.empty()) throw NotLandmarks(source.file());
  const int declared = source.count(lines[0].number, lines[0].text, max_landmarks);
  source.expect_count(lines[0].number, "points", declared, lines.size() - 1);
  PointList list;
  for (const NumberedLine& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> words = line.words();
    const bool has_label = words.size() > 3;
    list.points.push_back({has_label ? words[0] : "",
                           source.point(line.number, std::span(words).subspan(has_label ? 1 : 0))});
  }
  return {list};
}

PointLists parse_picked_points(const LandmarkText& source) {
  pugi::xml_document document;
  const std::string_view text = source.text();
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  const auto line_at = [&](std::ptrdiff_t offset) {
    return static_cast<int>(line_count(text.substr(0, offset)));
  };
  if (!result) {
    source.fail(
        line_at(result.offset),
        fmt::format("not whole XML ({}). Save it again from MeshLab.", result.description()));
  }
  const pugi::xml_node root = document.child("PickedPoints");
  PointList list;
  const std::filesystem::path mesh =
      root.child("DocumentData").child("DataFileName").attribute("name").value();
  if (!mesh.empty()) list.names = {mesh.stem().string()};
  for (const pugi::xml_node point : root.children("point")) {
    ListedPoint& listed = list.points.emplace_back();
    listed.label = point.attribute("name").value();
    if (!point.attribute("active").as_bool(true)) continue;
    const std::array<std::string, 3> words{point.attribute("x").as_string("no x"),
                                           point.attribute("y").as_string("no y"),
                                           point.attribute("z").as_string("no z")};
    listed.position = source.point(0, words);
  }
  return {list};
}

PointLists parse_avizo(const LandmarkText& source) {
  const std::string_view opening = source.text().substr(0, 4096);
  if (opening.find("Markers") == std::string_view::npos) throw NotLandmarks(source.file());
  if (opening.substr(0, opening.find_first_of("\r\n")).find("BINARY") != std::string_view::npos) {
    source.fail(0, "binary landmarks cannot be read. Save them as Landmark Ascii.");
  }
  const std::vector<NumberedLine> lines = source.lines();
  auto line = lines.begin();
  AvizoHeader header;
  for (; line != lines.end() && !line->text.starts_with('@'); ++line) header.take(source, *line);

  PointLists lists(header.sets.size(), {.millimetres_per_unit = header.millimetres_per_unit});
  for (auto set = header.sets.end(); line != lines.end(); ++line) {
    if (line->text.starts_with('@')) {
      set = header.sets.find(line->text);
    } else if (set != header.sets.end() && !line->text.starts_with('#')) {
      lists[set->second].points.push_back({.position = source.point(line->number, line->words())});
    }
  }
  for (const PointList& list : lists) {
    source.expect_count(header.line, "markers", header.markers, list.points.size());
  }
  return lists;
}

}  // namespace morphvq
