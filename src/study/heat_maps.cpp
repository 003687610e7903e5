#include "heat_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "covariates.hpp"
#include "morphvq/io/file_stems.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/study/distinctive_functions.hpp"
#include "morphvq/study/normal_offsets.hpp"

namespace morphvq {
namespace {

constexpr int most_groups_in_pairs = 4;
constexpr int most_groups_against_rest = 8;

/// What the heat maps are made from, with a row for each studied specimen.
struct SurfaceMeasures {
  Matrix offsets;  ///< In per cent of √area.
  Distortions area;
  Distortions conformal;
};

/// Some of those rows, in groups.
struct SurfaceComparison {
  std::string first;  ///< The two sides' names, where there are two.
  std::string second;
  Indices rows;
  LabelPermutations labels;
};

/// Has each studied specimen's owner measure it, and gives every rank all the rows.
Matrix measure_studied(const Communicator& comm, const Study& study,
                       const std::function<Vector(int)>& measure) {
  ShapeTable<Vector> table(study.names.size());
  const Indices owned = owned_among(comm, study.studied);
  share_input_errors(comm, [&] {
    parallel_for(owned.size(), [&](int i) { table[owned[i]] = measure(owned[i]); });
  });
  share_with_all(comm, table);
  Matrix rows(study.studied.size(), table[study.studied.front()].size());
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) = table[study.studied[row]];
  return rows;
}

SurfaceMeasures measure_surfaces(const Communicator& comm, const Store& analysis,
                                 const Study& study, const CommonMesh& common,
                                 const TriangleMesh& mean) {
  const auto stored = [&](const char* part) {
    return measure_studied(comm, study, [&](int specimen) -> Vector {
      return analysis.read<Matrix>(specimen_path(specimen, part)).reshaped<Eigen::RowMajor>();
    });
  };
  const NormalOffsets offsets(mean);
  return {100 * measure_studied(comm, study, [&](int s) { return offsets(common.vertices[s]); }),
          area_distortions(stored("variables/area_difference"), common.latent_functions),
          conformal_distortions(stored("variables/conformal_difference"), common.latent_functions,
                                common.central, analysis.read<Vector>("limit_shape/spectrum"))};
}

/// `label_of` gives each of Study::groups its label, or −1 to leave it out.
SurfaceComparison compare_as(const Study& study, const Indices& label_of, std::string first = {},
                             std::string second = {}) {
  Indices rows;
  Indices labels;
  for (int row = 0; row < std::ssize(study.studied); ++row) {
    const int group = study.group[study.studied[row]];
    if (group < 0 || label_of[group] < 0) continue;
    rows.push_back(row);
    labels.push_back(label_of[group]);
  }
  return {std::move(first),
          std::move(second),
          rows,
          {labels, pick(study.individual, pick(study.studied, rows)), study.seed}};
}

std::vector<SurfaceComparison> all_pairs_of_groups(const Study& study) {
  const auto count = static_cast<int>(study.groups.size());
  std::vector<SurfaceComparison> comparisons;
  for (int earlier = 0; earlier < count; ++earlier) {
    for (int later = earlier + 1; later < count; ++later) {
      Indices label_of(count, -1);
      label_of[later] = 0;
      label_of[earlier] = 1;
      comparisons.push_back(
          compare_as(study, label_of, study.groups[later], study.groups[earlier]));
    }
  }
  return comparisons;
}

std::vector<SurfaceComparison> largest_groups_against_rest(const Study& study) {
  const auto count = static_cast<int>(study.groups.size());
  const std::vector<Indices> members = members_of_groups(study);
  Indices largest = first_indices(count);
  std::ranges::stable_sort(largest, std::greater(), [&](int g) { return members[g].size(); });
  largest.resize(std::min(count, most_groups_against_rest));
  std::vector<SurfaceComparison> comparisons;
  for (const int group : largest) {
    Indices label_of(count, 1);
    label_of[group] = 0;
    comparisons.push_back(compare_as(study, label_of, study.groups[group], "the rest"));
  }
  return comparisons;
}

/// Each of these shuffles costs an eigenproblem, and 199 are enough for an exact test at 5%.
int distinctive_permutations(const Study& study) {
  return std::min(study.permutations, std::max(199, study.permutations / 5));
}

std::vector<HeatMap> maps_of_variation(const SurfaceMeasures& measures) {
  const Matrix& offsets = measures.offsets;
  const Indices all = first_indices(offsets.rows());
  const Eigen::RowVectorXf mean = offsets.colwise().mean();
  const auto freedom = static_cast<float>(std::max<Index>(offsets.rows() - 1, 1));
  return {{"variation_offset",
           "Variation: in and out",
           "The standard deviation of how far the specimens' surfaces stand out of the mean, in "
           "per cent of the square root of its area.",
           (offsets.rowwise() - mean).colwise().norm() / std::sqrt(freedom),
           false,
           {}},
          {"variation_area",
           "Variation: area",
           "The area-based distinctive function of the collection: where regions vary most in "
           "relative size.",
           distinctive_within(measures.area, all),
           false,
           {}},
          {"variation_conformal",
           "Variation: angles",
           "The conformal distinctive function of the collection: where stretching and shearing "
           "vary most.",
           distinctive_within(measures.conformal, all),
           false,
           {}}};
}

Matrix covariates_among(const Study& study, const SurfaceComparison& sides) {
  return PriorCovariates(study).basis(pick(study.studied, sides.rows));
}

VertexTest test_offsets(const Communicator& comm, const Study& study, const Matrix& offsets,
                        const SurfaceComparison& sides) {
  const Matrix covariates = covariates_among(study, sides);
  if (covariates.cols() > 0) {
    return test_adjusted_means(comm, offsets(sides.rows, Eigen::all), covariates, sides.labels,
                               study.permutations);
  }
  const auto test = sides.first.empty() ? test_group_means : test_two_means;
  return test(comm, offsets(sides.rows, Eigen::all), sides.labels, study.permutations);
}

HeatMap map_of_all_groups(const Communicator& comm, const Study& study, const Matrix& offsets) {
  const SurfaceComparison all = compare_as(study, first_indices(std::ssize(study.groups)));
  const VertexTest test = test_offsets(comm, study, offsets, all);
  return {"groups_offset",
          "All groups: in and out",
          fmt::format("Of the variance in how far the surface stands out{}, the share that {} "
                      "explains.",
                      PriorCovariates(study).proviso(), study.group_by),
          test.values,
          false,
          test.p_values};
}

void add_maps_between(const Communicator& comm, const Study& study, const SurfaceMeasures& measures,
                      const SurfaceComparison& sides, std::vector<HeatMap>& maps) {
  const std::string proviso = PriorCovariates(study).proviso();
  const std::string remark = proviso.empty() ? "" : " It shows only what lies" + proviso + '.';
  const auto add = [&](const char* stem, const char* title, const std::string& caption,
                       const VertexTest& test) {
    maps.push_back({fmt::format("{}_{}_vs_{}", stem, sides.first, sides.second),
                    fmt::format("{} against {}: {}", sides.first, sides.second, title),
                    caption + remark, test.values, false, test.p_values});
  };
  add("offset", "in and out",
      fmt::format("How far the mean surface of {} stands out of that of {} (positive) or lies "
                  "within it (negative), in per cent of the square root of the area.",
                  sides.first, sides.second),
      test_offsets(comm, study, measures.offsets, sides));
  maps.back().is_signed = true;
  const auto distinctive = [&](const Distortions& all) {
    return distinctive_between(
        comm,
        {without_covariates(all.operators(sides.rows, Eigen::all), covariates_among(study, sides)),
         all.probes, all.vertices},
        first_indices(std::ssize(sides.rows)), sides.labels, distinctive_permutations(study));
  };
  add("area", "area",
      "The area-based distinctive function: where the two differ in the relative size of regions.",
      distinctive(measures.area));
  add("conformal", "angles",
      "The conformal distinctive function: where one is stretched or sheared against the other.",
      distinctive(measures.conformal));
}

void name_files_safely(std::vector<HeatMap>& maps) {
  std::vector<std::string> stems(maps.size());
  std::ranges::transform(maps, stems.begin(), &HeatMap::file_stem);
  stems = safe_file_stems(stems);
  for (std::size_t i = 0; i < maps.size(); ++i) maps[i].file_stem = stems[i];
}

double significant_percentage(const HeatMap& map, const VectorD& areas) {
  return 100 * (map.p_values.array() <= heat_map_level).select(areas, 0).sum() / areas.sum();
}

/// `tested` starts with the test of all groups.
void report_surface_tests(const Study& study, std::span<const HeatMap> tested, const VectorD& areas,
                          Findings& findings) {
  ResultTable table{"statistics/heat_maps.csv",
                    "Where the groups differ",
                    "For each heat map, the smallest p-value and the share of the surface where p "
                    "is at most 0.05. They are corrected for all the vertices of that map, but not "
                    "for the number of maps.",
                    {"map", "p", "percent_of_surface", "file"},
                    {}};
  for (const HeatMap& map : tested) {
    table.rows.push_back({map.title, map.p_values.minCoeff(), significant_percentage(map, areas),
                          map.file_stem + ".vtp"});
  }
  if (study.groups.size() > most_groups_against_rest) {
    table.caption += fmt::format(" Only the {} largest groups have maps of their own.",
                                 most_groups_against_rest);
  }
  findings.tables.push_back(std::move(table));

  const std::string proviso = PriorCovariates(study).proviso();
  const float p = tested.front().p_values.minCoeff();
  findings.headlines.push_back(
      p <= heat_map_level
          ? fmt::format("The mean surfaces by {} lie apart on {:.3g}% of the bone{} (corrected p ≤ "
                        "0.05); the heat maps show where.",
                        study.group_by, significant_percentage(tested.front(), areas), proviso)
          : fmt::format("At no single place do the mean surfaces by {} lie clearly apart{} "
                        "(smallest corrected p = {:.2g}).",
                        study.group_by, proviso, p));
  findings.methods.push_back(fmt::format(
      "Groups were compared at each vertex by the offset along the normal of the mean shape, after "
      "a resistant superimposition ({} permutations), and by the distinctive functions ({} "
      "permutations), with the family-wise error over each map's vertices controlled by the "
      "maximum statistic (Nichols and Holmes 2002).{}",
      study.permutations, distinctive_permutations(study),
      proviso.empty() ? ""
                      : " Each comparison was adjusted for the covariates that precede the groups "
                        "in the model."));
  findings.citations.emplace_back(
      "Nichols TE, Holmes AP (2002). Nonparametric permutation tests for functional neuroimaging: "
      "a primer with examples. Human Brain Mapping 15: 1–25.");
}

}  // namespace

std::vector<HeatMap> make_heat_maps(const Communicator& comm, const Store& analysis,
                                    const Study& study, const CommonMesh& common,
                                    Findings& findings) {
  // The mean of all, since that of a reference group would make its members special in a shuffle.
  const TriangleMesh mean = common.mean_shape(comm, study.studied);
  const SurfaceMeasures measures = measure_surfaces(comm, analysis, study, common, mean);
  std::vector<HeatMap> maps = maps_of_variation(measures);
  findings.methods.emplace_back(
      "Variation in area and in angles was located by weighted distinctive functions of the latent "
      "shape differences (after Huang et al. 2019).");
  findings.citations.emplace_back(
      "Huang R, Achlioptas P, Guibas L, Ovsjanikov M (2019). Limit shapes: a tool for "
      "understanding shape differences and variability in 3D model collections. Computer Graphics "
      "Forum 38(5): 187–202.");
  if (study.groups.size() < 2) return maps;

  const std::size_t untested = maps.size();
  if (study.groups.size() > 2) maps.push_back(map_of_all_groups(comm, study, measures.offsets));
  for (const SurfaceComparison& sides : study.groups.size() <= most_groups_in_pairs
                                            ? all_pairs_of_groups(study)
                                            : largest_groups_against_rest(study)) {
    add_maps_between(comm, study, measures, sides, maps);
  }
  name_files_safely(maps);
  report_surface_tests(study, std::span(maps).subspan(untested), lumped_mass(mean), findings);
  return maps;
}

}  // namespace morphvq
