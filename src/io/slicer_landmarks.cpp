#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "delimited_text.hpp"
#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

bool names_ras(const LandmarkText& source, int line, std::string_view system) {
  if (same_letters(system, "RAS") || system == "0") return true;
  if (same_letters(system, "LPS") || system == "1") return false;
  source.fail(line, fmt::format("the coordinate system is {}. Save the points in LPS or RAS.",
                                excerpt(system)));
}

/// Slicer passes on a carriage return that it once read as the end of a field.
std::string without_stray_returns(std::string_view text) {
  const bool ends_lines_with_returns = text.find('\n') == std::string_view::npos;
  std::string clean;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (ends_lines_with_returns || !text.substr(i).starts_with("\r,")) clean += text[i];
  }
  return clean;
}

/// id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID,status; or, from before the
/// format had versions, label,x,y,z,sel,vis.
ListedPoint fcsv_point(const LandmarkText& source, TableRow row) {
  constexpr std::size_t label = 11;
  constexpr std::size_t description = 12;
  constexpr std::size_t status = 14;
  std::vector<std::string>& cells = row.cells;
  if (cells.size() < 4) {
    source.fail(row.line, "expected an id, x, y and z between commas. Save it again from Slicer.");
  }
  const std::optional<Point> position = source.point(row.line, std::span(cells).subspan(1, 3));
  if (cells.size() <= label) return {cells[0], position};
  cells.resize(status + 1);
  const bool is_defined = cells[status].empty() || cells[status] == "2";
  return {cells[label], is_defined ? position : std::nullopt, cells[description] == "Semi"};
}

ListedPoint control_point(const LandmarkText& source, const nlohmann::json& entry) {
  ListedPoint point{.label = entry.value("label", ""),
                    .is_semilandmark = entry.value("description", "") == "Semi"};
  const std::string status = lower_case(entry.value("positionStatus", "defined"));
  if (status == "missing" || status == "undefined" || status == "preview") return point;
  if (status != "defined") {
    source.fail(
        0, fmt::format("the status {} is unknown. Write defined or missing.", excerpt(status)));
  }
  const nlohmann::json& position = entry.at("position");
  if (position.size() != 3) {
    source.fail(0, fmt::format("the position of {} is not x, y and z. Save the file again from "
                               "Slicer.",
                               excerpt(point.label)));
  }
  point.position = Point(position.at(0).get<double>(), position.at(1).get<double>(),
                         position.at(2).get<double>());
  return point;
}

void add_markup(const LandmarkText& source, const nlohmann::json& markup, PointList& list) {
  const std::string type = lower_case(markup.value("type", "fiducial"));
  const bool holds_landmarks = type == "fiducial" || type == "curve" || type == "closedcurve";
  if (!holds_landmarks || !markup.contains("controlPoints")) return;
  PointList part;
  for (const nlohmann::json& entry : markup.at("controlPoints")) {
    part.points.push_back(control_point(source, entry));
  }
  if (names_ras(source, 0, markup.value("coordinateSystem", "LPS"))) part.turn_from_ras();
  if (const auto units = markup.find("coordinateUnits"); units != markup.end()) {
    list.millimetres_per_unit =
        source.millimetres_in(0, (units->is_array() ? units->at(0) : *units).get<std::string>());
  }
  list.points.insert(list.points.end(), part.points.begin(), part.points.end());
}

}  // namespace

PointLists parse_fcsv(const LandmarkText& source) {
  auto [rows, unclosed_quote] = split_text(without_stray_returns(source.text()), ',');
  if (unclosed_quote) source.fail(*unclosed_quote, "a quote is never closed. Close it.");
  PointList list;
  bool has_version = false;
  std::optional<bool> is_ras;
  for (TableRow& row : rows) {
    if (!row.cells[0].starts_with('#')) {
      list.points.push_back(fcsv_point(source, std::move(row)));
      continue;
    }
    std::string comment = lower_case(row.cells[0]);
    std::erase(comment, ' ');
    has_version = has_version || comment.starts_with("#markupsfiducialfileversion");
    if (comment.starts_with("#coordinatesystem=")) {
      is_ras = names_ras(source, row.line, comment.substr(comment.find('=') + 1));
    }
  }
  if (is_ras.value_or(!has_version)) list.turn_from_ras();
  return {list};
}

PointLists parse_markups(const LandmarkText& source) {
  try {
    const auto document = nlohmann::json::parse(source.text());
    if (!document.contains("markups")) throw NotLandmarks(source.file());
    PointList list;
    for (const nlohmann::json& markup : document.at("markups")) add_markup(source, markup, list);
    return {list};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    source.fail(0, fmt::format("not a whole markups file ({}). Save it again from Slicer.",
                               cause.substr(cause.find(' ') + 1, 200)));
  }
}

}  // namespace morphvq
