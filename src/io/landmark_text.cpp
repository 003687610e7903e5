#include <fmt/core.h>

#include <array>
#include <charconv>

#include "delimited_text.hpp"
#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {

void PointList::turn_from_ras() {
  for (ListedPoint& point : points) {
    if (point.position) point.position->head<2>() *= -1;
  }
}

NotLandmarks::NotLandmarks(const std::filesystem::path& file)
    : InputError(fmt::format(
          "{}: found no landmarks. Give .mrk.json, .fcsv, TPS, .pts, NTS, Morphologika, .pp or "
          "Avizo files, or a table with the columns specimen, landmark, x, y and z.",
          file.string())) {}

std::vector<std::string> NumberedLine::words() const {
  std::vector<std::string> found;
  for (std::size_t first = text.find_first_not_of(" \t"); first != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(" \t", first);
    found.emplace_back(text.substr(first, end - first));
    first = text.find_first_not_of(" \t", end);
  }
  return found;
}

LandmarkText::LandmarkText(std::filesystem::path file, std::string_view text)
    : file_(std::move(file)), text_(text) {}

std::vector<NumberedLine> LandmarkText::lines() const {
  constexpr std::string_view blanks = " \t\x1A";  // The last ends a file from MS-DOS.
  std::vector<NumberedLine> found;
  int number = 1;
  for (std::string_view rest = text_; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (const std::size_t first = line.find_first_not_of(blanks); first != std::string_view::npos) {
      found.push_back({number, line.substr(first, line.find_last_not_of(blanks) + 1 - first)});
    }
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  }
  return found;
}

std::optional<Point> LandmarkText::point(int line, std::span<const std::string> words) const {
  if (words.size() != 3) {
    fail(line, fmt::format("a point has {} coordinates. It needs x, y and z, with spaces between "
                           "them; two-dimensional landmarks cannot be used.",
                           words.size()));
  }
  Point position;
  bool is_placed = true;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> value = finite_decimal(words[axis]);
    if (!value && !is_missing(words[axis])) {
      fail(line, fmt::format("{} is not a coordinate. Write it like -1234.5, or write NA.",
                             excerpt(words[axis])));
    }
    is_placed = is_placed && value;
    position[axis] = value.value_or(0);
  }
  return is_placed ? std::optional(position) : std::nullopt;
}

int LandmarkText::count(int line, std::string_view word, int most) const {
  int value = -1;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, value).ptr != end || value < 0 || value > most) {
    fail(line, fmt::format("expected a count of up to {}, and found {}. Export the file again.",
                           most, excerpt(word)));
  }
  return value;
}

void LandmarkText::expect_count(int line, std::string_view what, std::size_t declared,
                                std::size_t found) const {
  if (declared == found) return;
  fail(line, fmt::format("{} {} are declared, but {} follow. Correct the count, or export the file "
                         "again; write NA for what is missing.",
                         declared, what, found));
}

double LandmarkText::millimetres_in(int line, std::string_view unit) const {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"nm", 1e-6}, {"um", 1e-3}, {"µm", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1e3}, {"", 1}}};
  for (const auto& [name, millimetres] : units) {
    if (name == unit) return millimetres;
  }
  fail(line, fmt::format("the unit {} is unknown. Use nm, um, mm, cm or m.", excerpt(unit)));
}

std::string LandmarkText::place(int line) const {
  return line == 0 ? file_.string() : fmt::format("{}, line {}", file_.string(), line);
}

void LandmarkText::fail(int line, std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", place(line), problem));
}

}  // namespace morphvq
