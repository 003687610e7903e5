#include <algorithm>

#include "design.hpp"
#include "morphvq/study/projection.hpp"

namespace morphvq {
namespace {

struct MemberList {
  Indices flagged;  ///< 0 or 1, as is the next.
  Indices mirrored;
  std::vector<double> areas;
  std::vector<double> misfits;
  std::vector<double> centroid_sizes;  ///< In the units of each file.

  static void fields(auto& self, auto&& visit) {
    visit("flagged", self.flagged);
    visit("mirrored", self.mirrored);
    visit("areas", self.areas);
    visit("misfits", self.misfits);
    visit("centroid_sizes", self.centroid_sizes);
  }
};

}  // namespace

void list_members(Store& analysis) {
  MemberList list;
  const auto count = std::ssize(analysis.read<std::vector<std::string>>("input/names"));
  for (int s = 0; s < count; ++s) {
    const auto summary = analysis.read<SpecimenSummary>(specimen_path(s, "summary"));
    list.flagged.push_back(summary.flagged ? 1 : 0);
    list.mirrored.push_back(summary.mirrored ? 1 : 0);
    list.areas.push_back(summary.area);
    list.misfits.push_back(summary.misfit);
    list.centroid_sizes.push_back(size_in_file_units(analysis, s));
  }
  analysis.write("projection/members", list);
}

Study load_members(const Store& analysis, const StudyRequest& request,
                   const std::vector<std::string>& newcomers, Findings& findings) {
  using Names = std::vector<std::string>;
  const auto list = analysis.read<MemberList>("projection/members");
  Study study;
  study.names = analysis.read<Names>("input/names");
  study.same_surface = analysis.read<Names>("input/same_surface");
  study.seed = request.seed.value_or(0);
  for (std::size_t s = 0; s < study.names.size(); ++s) {
    study.summaries.push_back({.flagged = list.flagged[s] != 0,
                               .mirrored = list.mirrored[s] != 0,
                               .area = list.areas[s],
                               .notes = {},
                               .misfit = list.misfits[s]});
  }
  auto without_mesh = analysis.read<Names>("input/excluded");
  without_mesh.insert(without_mesh.end(), newcomers.begin(), newcomers.end());
  design_study(request, without_mesh, study, findings);
  for (int s = 0; s < std::ssize(study.names); ++s) {
    study.centroid_sizes.push_back(list.centroid_sizes[s] * millimetres_per_unit(study, s));
  }
  return study;
}

}  // namespace morphvq
