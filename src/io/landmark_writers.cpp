#include "morphvq/io/landmark_writers.hpp"

#include <fmt/compile.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/piecewise_file.hpp"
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
  common_point_count(sets);
  write_in_pieces(Communicator::self(), file, "", static_cast<int>(sets.size()),
                  [&](int i) { return tps_record(sets[i]); });
}

void write_wide_csv(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets) {
  write_in_pieces(Communicator::self(), file, wide_csv_header(common_point_count(sets)),
                  static_cast<int>(sets.size()), [&](int i) { return wide_csv_row(sets[i]); });
}

std::string tps_record(const LandmarkSet& set) {
  require_finite_landmarks(set);
  fmt::memory_buffer lines;
  for (const auto& point : set.points.rowwise()) {
    fmt::format_to(fmt::appender(lines), FMT_COMPILE("{} {} {}\n"), point[0], point[1], point[2]);
  }
  return fmt::format("LM3={}\n{}ID={}\nSCALE=1\n", set.points.rows(),
                     std::string_view(lines.data(), lines.size()),
                     escaped_identifier(set.specimen, "="));
}

std::string wide_csv_header(Index points) {
  std::string header = "specimen";
  for (Index i = 1; i <= points; ++i) header += fmt::format(",x{0},y{0},z{0}", i);
  return header + '\n';
}

std::string wide_csv_row(const LandmarkSet& set) {
  return csv_row(escaped_identifier(set.specimen, ",;"),
                 std::span(set.points.data(), set.points.size()));
}

}  // namespace morphvq
