#include "morphvq/analysis/landmark_placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "landmark_gaps.hpp"
#include "morphvq/base/median.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

struct NamedSet {
  int specimen = 0;
  const GivenLandmarks* given = nullptr;
};

std::vector<NamedSet> name_sets(const LandmarkCollection& collection,
                                const std::vector<std::string>& names,
                                std::vector<std::string>& strangers) {
  std::map<int, const GivenLandmarks*> by_specimen;
  for (const GivenLandmarks& given : collection.specimens) {
    std::optional<int> specimen;
    for (const std::string& name : given.names) {
      if (!specimen) specimen = find_specimen(names, name);
    }
    if (!specimen) {
      strangers.push_back(given.names.front());
    } else if (const auto [entry, is_new] = by_specimen.emplace(*specimen, &given); !is_new) {
      throw InputError(fmt::format("{} and {} both give landmarks for {}. Leave out one of them.",
                                   entry->second->origin, given.origin, names[*specimen]));
    }
  }
  std::vector<NamedSet> sets;
  sets.reserve(by_specimen.size());
  for (const auto& [specimen, given] : by_specimen) sets.push_back({specimen, given});
  return sets;
}

struct SetFit {
  /// What puts the points on the mesh: 1, or the declared unit; 0 if neither does.
  double factor = 0;
  double median_gap = 0;
};

SetFit fit_set(const GapGauge& gauge, const GivenLandmarks& given) {
  for (const double factor : {1.0, given.millimetres_per_unit}) {
    const Points points = factor * given.points;
    if (gauge.accepts(points)) return {factor, gauge.median_gap(points)};
  }
  return {0, gauge.median_gap(given.points)};
}

/// Says why sets lie off their meshes.
class MisplacementFinder {
 public:
  MisplacementFinder(const std::vector<NamedSet>& sets, const std::vector<SetFit>& fits,
                     const std::vector<std::string>& names, const MeshSource& mesh_of)
      : sets_(sets), fits_(fits), names_(names), mesh_of_(mesh_of) {}

  [[nodiscard]] std::vector<std::string> problems(const std::vector<std::string>& labels) const {
    constexpr std::size_t most_examined = 10;
    Indices examined;
    for (int i = 0; i < std::ssize(sets_); ++i) {
      if (fits_[i].factor == 0) examined.push_back(i);
    }
    const std::size_t off_count = examined.size();
    for (const int i : loose_sets()) examined.push_back(i);
    examined.resize(std::min(examined.size(), most_examined));

    const std::vector<std::optional<int>> owners = better_specimens(examined);
    std::vector<std::string> found(examined.size());
    parallel_for(examined.size(), [&](int i) {
      if (owners[i] || fits_[examined[i]].factor == 0) {
        found[i] = explain(sets_[examined[i]], owners[i], labels);
      }
    });
    std::erase(found, "");
    if (off_count > most_examined) {
      found.push_back(fmt::format("The landmarks of {} more specimens lie off their surfaces.",
                                  off_count - most_examined));
    }
    return found;
  }

 private:
  /// Like bones are often scanned in one pose, so a set can pass on the wrong mesh. These pass, but
  /// lie much further from theirs than the other sets do, or have too few others to compare with.
  [[nodiscard]] Indices loose_sets() const {
    constexpr double snug_gap = 0.003;
    std::vector<double> gaps;
    for (const SetFit& fit : fits_) {
      if (fit.factor != 0) gaps.push_back(fit.median_gap);
    }
    const double usual = gaps.size() < 3 ? 0 : median(gaps);
    Indices loose;
    for (int i = 0; i < std::ssize(fits_); ++i) {
      if (fits_[i].factor == 1 && fits_[i].median_gap > std::max(snug_gap, far_better * usual)) {
        loose.push_back(i);
      }
    }
    return loose;
  }

  /// First those of the examined sets, since names are often exchanged; and not so many that the
  /// check would be slow.
  [[nodiscard]] Indices specimens_to_try(const Indices& examined) const {
    constexpr std::size_t most_meshes = 300;
    Indices specimens;
    for (const int set : examined) specimens.push_back(sets_[set].specimen);
    for (int i = 0; i < std::ssize(names_) && specimens.size() < most_meshes; ++i) {
      if (std::count(specimens.begin(), specimens.end(), i) == 0) specimens.push_back(i);
    }
    return specimens;
  }

  /// For each examined set, any specimen on which it lies far better than on its own.
  [[nodiscard]] std::vector<std::optional<int>> better_specimens(const Indices& examined) const {
    constexpr Index fewest_points = 6;  // Fewer fit some mesh by chance.
    if (examined.empty()) return {};
    const Indices others = specimens_to_try(examined);
    MatrixD gaps = MatrixD::Ones(std::ssize(others), std::ssize(examined));
    parallel_for(others.size(), [&](int i) {
      const TriangleMesh mesh = mesh_of_(others[i]);
      std::optional<GapGauge> gauge;
      for (Index j = 0; j < gaps.cols(); ++j) {
        const Points& points = sets_[examined[j]].given->points;
        if (points.rows() < fewest_points || !lie_near_box(mesh, points)) continue;
        if (!gauge) gauge.emplace(mesh);
        if (const auto gap = gauge->fit(points)) gaps(i, j) = *gap / fits_[examined[j]].median_gap;
      }
    });
    std::vector<std::optional<int>> owners(examined.size());
    for (Index j = 0; j < gaps.cols(); ++j) {
      Index best = 0;
      if (far_better * gaps.col(j).minCoeff(&best) < 1) owners[j] = others[best];
    }
    return owners;
  }

  [[nodiscard]] std::string explain(const NamedSet& set, std::optional<int> owner,
                                    const std::vector<std::string>& all_labels) const {
    const GapGauge gauge(mesh_of_(set.specimen));
    const Points& points = set.given->points;
    std::vector<std::string> labels;
    for (const int label : set.given->labels) labels.push_back(all_labels[label]);
    const std::string cause =
        owner ? fmt::format("They fit another specimen, {}. Check their name.", names_[*owner])
              : gauge.likely_cause(points);
    return fmt::format("{} ({}): {}. {}", names_[set.specimen], set.given->origin,
                       gauge.describe(points, labels), cause);
  }

  const std::vector<NamedSet>& sets_;
  const std::vector<SetFit>& fits_;
  const std::vector<std::string>& names_;
  const MeshSource& mesh_of_;
};

}  // namespace

std::pair<Indices, Indices> shared_rows(const Indices& first, const Indices& second) {
  std::pair<Indices, Indices> rows;
  int j = 0;
  for (int i = 0; i < std::ssize(first); ++i) {
    while (j < std::ssize(second) && second[j] < first[i]) ++j;
    if (j == std::ssize(second) || second[j] != first[i]) continue;
    rows.first.push_back(i);
    rows.second.push_back(j);
  }
  return rows;
}

MeshSource stored_meshes(const Store& analysis) {
  return [&analysis](int specimen) {
    auto mesh = analysis.read<TriangleMesh>(specimen_path(specimen, "surface/mesh"));
    const auto frame = analysis.read<Frame>(specimen_path(specimen, "surface/frame"));
    for (auto vertex : mesh.vertices.rowwise()) vertex = frame.to_file(vertex);
    return mesh;
  };
}

Placement place_landmarks(const Communicator& comm, const LandmarkCollection& collection,
                          const std::vector<std::string>& names, const MeshSource& mesh_of) {
  Placement placement;
  std::vector<NamedSet> sets;
  ShapeTable<SetFit> fits;
  share_input_errors(comm, [&] {
    sets = name_sets(collection, names, placement.strangers);
    fits.resize(sets.size());
    const Indices owned = owned_shapes(comm, sets.size());
    parallel_for(owned.size(), [&](int i) {
      const NamedSet& set = sets[owned[i]];
      fits[owned[i]] = fit_set(GapGauge(mesh_of(set.specimen)), *set.given);
    });
  });
  share_with_all(comm, fits);
  share_input_errors(comm, [&] {
    if (!comm.is_root()) return;
    auto problems = MisplacementFinder(sets, fits, names, mesh_of).problems(collection.labels);
    if (problems.empty()) return;
    if (!placement.strangers.empty()) {
      problems.push_back(fmt::format("Also, no specimen is named {}.", placement.strangers[0]));
    }
    throw InputError(fmt::format("{}", fmt::join(problems, "\n  ")));
  });
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto& [specimen, given] = sets[i];
    placement.sets.push_back({specimen, given->labels, fits[i].factor * given->points});
  }
  return placement;
}

}  // namespace morphvq
