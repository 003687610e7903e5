#include <tuple>

#include "morphvq/stats/labels.hpp"
#include "morphvq/stats/variation.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

/// Equal for the scans of one bone: those of one individual, side and group. Where no side is
/// given, a scan that had to be mirrored is not a repeat of one that had not.
Indices scanned_bones(const Study& study, const Indices& specimens) {
  const auto sides = study.columns.find("side");
  std::vector<std::tuple<int, std::string, bool, int>> keys;
  for (const int s : specimens) {
    const std::string side = sides == study.columns.end() ? "" : sides->second[s];
    keys.emplace_back(study.individual[s], side, side.empty() && study.summaries[s].mirrored,
                      study.group[s]);
  }
  return labels_of(keys);
}

}  // namespace

void add_repeatability(const Study& study, Findings& findings) {
  ResultTable table{
      "statistics/repeatability.csv",
      "Repeatability",
      "From repeat scans of one bone: the share of the variance that lies between bones. "
      "The rest is the error of scanning and of the method.",
      {"variables", "bones", "scans", "ms_among", "ms_within", "repeatability"},
      {}};
  for (const Sample& sample : samples_of(study, study.studied)) {
    const Indices bones = scanned_bones(study, sample.specimens);
    const int count = label_count(bones);
    if (count < 2 || count == std::ssize(bones)) continue;
    const Repeatability result = repeatability(sample.scores(), bones);
    if (table.rows.empty()) {
      findings.headlines.push_back(
          fmt::format("The repeatability of the {} variables is {:.2f}, from {} scans of {} bones.",
                      sample.kind(), result.value, bones.size(), count));
    }
    table.rows.push_back({sample.kind(), count_cell(count), count_cell(bones.size()), result.among,
                          result.within, result.value});
  }
  if (table.rows.empty()) return;
  findings.tables.push_back(std::move(table));
  findings.methods.emplace_back(
      "Repeatability was the intraclass correlation among scans of the same individual and side.");
}

}  // namespace morphvq
