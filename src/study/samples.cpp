#include "samples.hpp"

#include <fmt/format.h>

#include "morphvq/stats/labels.hpp"

namespace morphvq {

MatrixD Sample::scores() const {
  return pick_rows(space->components.scores, space->rows_of(specimens));
}

Sample sample_of(const Study& study, const Morphospace& space, const Indices& wanted) {
  const Indices specimens = pick(space.specimens, space.rows_of(wanted));
  return {&space, specimens, pick(study.individual, specimens)};
}

std::vector<Sample> samples_of(const Study& study, const Indices& wanted) {
  std::vector<Sample> samples;
  for (const Morphospace& space : study.morphospaces) {
    Sample sample = sample_of(study, space, wanted);
    if (sample.specimens.size() >= 3) samples.push_back(std::move(sample));
  }
  return samples;
}

std::vector<GroupedSample> grouped_samples(const Study& study, Findings& findings) {
  if (study.groups.empty()) return {};
  Indices labelled = study.studied;
  std::erase_if(labelled, [&](int s) { return study.group[s] < 0; });
  std::vector<GroupedSample> samples;
  for (const Morphospace& space : study.morphospaces) {
    Indices specimens = sample_of(study, space, labelled).specimens;
    std::vector<Indices> individuals(study.groups.size());
    for (const int s : specimens) individuals[study.group[s]].push_back(study.individual[s]);
    for (Indices& some : individuals) some = distinct_labels(some);
    std::erase_if(specimens, [&](int s) { return individuals[study.group[s]].size() < 2; });
    const Indices groups = pick(study.group, specimens);
    const std::vector<std::string> names = pick(study.groups, distinct_labels(groups));
    if (names.size() < 2) {
      findings.cautions.push_back(fmt::format(
          "The {} variables cover too few specimens to compare the groups.", space.kind));
      continue;
    }
    if (specimens != labelled) {
      findings.cautions.push_back(fmt::format(
          "With the {} variables, only {} of the {} specimens are compared, in {} groups.",
          space.kind, specimens.size(), labelled.size(), names.size()));
    }
    samples.push_back({sample_of(study, space, specimens), names, labels_of(groups)});
  }
  return samples;
}

}  // namespace morphvq
