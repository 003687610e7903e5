#include "morphvq/pipeline/timings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "morphvq/io/atomic_file.hpp"

namespace morphvq {
namespace {

std::string timings_header() {
  std::vector<const char*> names;
  const StageTime blank;
  StageTime::fields(blank, [&](const char* name, const auto&) { names.push_back(name); });
  return fmt::format("{},specimens", fmt::join(names, ","));
}

std::string timings_row(const StageTime& time, int specimens) {
  std::string row = time.stage;
  StageTime::fields(time, [&]<class Cell>(const char*, const Cell& cell) {
    if constexpr (std::is_same_v<Cell, double>) {
      row += fmt::format(",{}", std::round(1000 * cell) / 1000);
    }
  });
  return fmt::format("{},{}", row, specimens);
}

}  // namespace

void update_timings(const std::filesystem::path& file, const std::vector<StageTime>& times,
                    int specimens) {
  std::vector<std::string> lines;
  std::ifstream earlier(file);
  for (std::string line; std::getline(earlier, line);) lines.push_back(line);
  if (lines.empty() || lines.front() != timings_header()) lines = {timings_header()};
  for (const StageTime& time : times) {
    const auto found = std::ranges::find_if(
        lines, [&](const std::string& line) { return line.starts_with(time.stage + ','); });
    (found == lines.end() ? lines.emplace_back() : *found) = timings_row(time, specimens);
  }
  write_text(file, fmt::format("{}\n", fmt::join(lines, "\n")));
}

}  // namespace morphvq
