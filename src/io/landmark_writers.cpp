#include "morphvq/io/landmark_writers.hpp"

#include <fmt/compile.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/table.hpp"

namespace morphvq {
namespace {

constexpr std::string_view markups_opening =
    R"({"@schema": "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/)"
    R"(Markups/Resources/Schema/markups-schema-v1.0.3.json#",
"markups": [{"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm",
"controlPoints": [)";

void require_finite_landmarks(const LandmarkSet& set) {
  if (set.points.allFinite()) return;
  throw std::domain_error(fmt::format("a landmark of {} is not finite", set.specimen));
}

Index common_point_count(const std::vector<LandmarkSet>& sets) {
  const Index count = sets.empty() ? 0 : sets.front().points.rows();
  for (const LandmarkSet& set : sets) {
    if (set.points.rows() == count) continue;
    throw std::invalid_argument(
        fmt::format("{} has {} landmarks, not {}", set.specimen, set.points.rows(), count));
  }
  return count;
}

/// MorphoJ splits at separators even inside quotes, and geomorph splits at equals signs and takes
/// any line that holds SCALE for the scale.
std::string escaped_identifier(std::string_view name, std::string_view separators) {
  std::string escaped;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto byte = static_cast<unsigned char>(name[i]);
    const bool misleads = byte < ' ' || separators.find(name[i]) != std::string_view::npos ||
                          name.substr(i).starts_with("SCALE");
    escaped += misleads ? fmt::format("%{:02X}", byte) : std::string(1, name[i]);
  }
  return escaped;
}

}  // namespace

void write_markups(const std::filesystem::path& file, const LandmarkSet& set) {
  require_finite_landmarks(set);
  std::string text(markups_opening);
  for (Index i = 0; i < set.points.rows(); ++i) {
    const std::string label = nlohmann::json(set.labels.at(i))
                                  .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    fmt::format_to(std::back_inserter(text),
                   FMT_COMPILE("{}\n{{\"id\": \"{}\", \"label\": {}, \"position\": [{}, {}, {}], "
                               "\"positionStatus\": \"defined\"}}"),
                   i == 0 ? "" : ",", i + 1, label, set.points(i, 0), set.points(i, 1),
                   set.points(i, 2));
  }
  write_text(file, text + "\n]}]}\n");
}

void write_tps(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets) {
  const Index count = common_point_count(sets);
  std::string text;
  for (const LandmarkSet& set : sets) {
    require_finite_landmarks(set);
    text += fmt::format("LM3={}\n", count);
    for (const auto& point : set.points.rowwise()) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{} {} {}\n"), point[0], point[1],
                     point[2]);
    }
    text += fmt::format("ID={}\nSCALE=1\n", escaped_identifier(set.specimen, "="));
  }
  write_text(file, text);
}

void write_wide_csv(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets) {
  const Index count = common_point_count(sets);
  std::vector<std::string> header{"specimen"};
  for (Index i = 1; i <= count; ++i) {
    for (const char axis : {'x', 'y', 'z'}) header.push_back(fmt::format("{}{}", axis, i));
  }
  CsvWriter csv(std::move(header));
  for (const LandmarkSet& set : sets) {
    csv.text(escaped_identifier(set.specimen, ",;"));
    for (const double coordinate : set.points.reshaped<Eigen::RowMajor>()) csv.number(coordinate);
    csv.end_row();
  }
  csv.save(file);
}

}  // namespace morphvq
