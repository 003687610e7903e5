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

void list_members(const OwnMembers& members, const DatasetSink& analysis) {
  const MatrixD mine = own_rows(members.comm, members.spread, [&](int i) {
    const SpecimenSummary& summary = members.summaries[i];
    VectorD row(5);
    row << (summary.flagged ? 1 : 0), (summary.mirrored ? 1 : 0), summary.area, summary.misfit,
        members.frames[i].scale * centroid_size(members.variables[i].dense_points);
    return row;
  });
  const MatrixD all = whole_table(members.comm, mine, members.spread);
  MemberList list;
  for (const auto row : all.rowwise()) {
    list.flagged.push_back(static_cast<int>(row[0]));
    list.mirrored.push_back(static_cast<int>(row[1]));
    list.areas.push_back(row[2]);
    list.misfits.push_back(row[3]);
    list.centroid_sizes.push_back(row[4]);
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
