#include "morphvq/analysis/landmark_transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "morphvq/analysis/records.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// All templates' points on the limit shape.
struct LatentLandmarks {
  std::vector<std::string> labels;
  Matrix embedded;   ///< One row a given point.
  Indices label;     ///< For each row.
  Indices specimen;  ///< For each row.
  Points offsets;    ///< For each row, from the surface to the point, in the common frame.
  Points given;      ///< For each row, in its file's frame.
};

SpecimenSurface read_surface(const Store& analysis, int specimen) {
  return analysis.read<SpecimenSurface>(specimen_path(specimen, "surface"));
}

void append_rows(auto& table, const auto& rows) {
  table.conservativeResize(table.rows() + rows.rows(), rows.cols());
  table.bottomRows(rows.rows()) = rows;
}

void add_template(LatentLandmarks& marks, int specimen, const SpecimenSurface& surface,
                  const LandmarkSet& set) {
  constexpr double most_gap = 0.05;  // Of √area; points placed by hand lie within a tenth of this.
  const SurfaceLocator locator(surface.mesh);
  std::vector<SurfacePoint> feet;
  Points offsets(set.points.rows(), 3);
  for (Index i = 0; i < offsets.rows(); ++i) {
    const Point point = surface.frame.to_common(set.points.row(i));
    feet.push_back(locator.closest(point));
    offsets.row(i) = point - position(surface.mesh, feet.back());
  }
  if (const double mean_gap = offsets.rowwise().norm().mean(); mean_gap > most_gap) {
    throw InputError(fmt::format(
        "the landmarks of {} lie on average {:.3g} file units off its surface. Give them in the "
        "frame and units of its mesh file; RAS in place of LPS is a common cause.",
        set.specimen, mean_gap * surface.frame.scale));
  }
  append_rows(marks.embedded, interpolate_on_faces(surface.mesh.faces, surface.embedding, feet));
  append_rows(marks.offsets, offsets);
  append_rows(marks.given, set.points);
  for (const std::string& label : set.labels) {
    const auto found = std::find(marks.labels.begin(), marks.labels.end(), label);
    marks.label.push_back(static_cast<int>(found - marks.labels.begin()));
    marks.specimen.push_back(specimen);
    if (found == marks.labels.end()) marks.labels.push_back(label);
  }
}

LatentLandmarks embed_templates(const Store& analysis, const std::vector<std::string>& names,
                                const std::vector<LandmarkSet>& templates) {
  if (templates.empty()) throw InputError("the template files hold no landmarks");
  LatentLandmarks marks;
  std::vector<std::string> problems;
  for (const LandmarkSet& set : templates) {
    try {
      const std::optional<int> specimen = find_specimen(names, set.specimen);
      if (!specimen) {
        throw InputError(fmt::format(
            "the template {} is not a specimen of this run. Name it as in specimens.csv, or remove "
            "its rows.",
            set.specimen));
      }
      add_template(marks, *specimen, read_surface(analysis, *specimen), set);
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  if (!problems.empty()) throw InputError(fmt::format("{}", fmt::join(problems, "\n  ")));
  return marks;
}

/// Like the mean for points within `spread` of each other and like the median beyond, so that one
/// stray template does little harm.
Point robust_centre(const Points& points, double spread) {
  constexpr int iterations = 20;
  Point centre = points.colwise().mean();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const VectorD weights =
        ((points.rowwise() - centre).rowwise().squaredNorm().array() + spread * spread).rsqrt();
    centre = weights.transpose() * points / weights.sum();
  }
  return centre;
}

Points carry_to(kernels::Device& device, const LatentLandmarks& marks, int specimen,
                const SpecimenSurface& surface) {
  constexpr double usual_spread = 0.02;
  const std::vector<SurfacePoint> found =
      locate_in_embedding(device, surface.mesh.faces, surface.embedding, marks.embedded);
  std::vector<Indices> rows_of(marks.labels.size());
  for (int row = 0; row < std::ssize(found); ++row) rows_of[marks.label[row]].push_back(row);

  const SurfaceLocator locator(surface.original);
  Points result(marks.labels.size(), 3);
  for (Index label = 0; label < result.rows(); ++label) {
    const Indices& rows = rows_of[label];
    const auto own = std::find_if(rows.begin(), rows.end(),
                                  [&](int row) { return marks.specimen[row] == specimen; });
    if (own != rows.end()) {
      result.row(label) = marks.given.row(*own);
      continue;
    }
    // With their offsets, the estimates for a tip meet above it, and not under the surface.
    Points estimates = marks.offsets(rows, Eigen::all);
    for (Index i = 0; i < estimates.rows(); ++i)
      estimates.row(i) += position(surface.mesh, found[rows[i]]);
    const Point centre = surface.frame.to_file(robust_centre(estimates, usual_spread));
    result.row(label) = position(surface.original, locator.closest(centre));
  }
  return result;
}

}  // namespace

std::vector<LandmarkSet> transfer_landmarks(const Communicator& comm, kernels::Device& device,
                                            const std::filesystem::path& run,
                                            const std::vector<LandmarkSet>& templates) {
  ShapeTable<LandmarkSet> sets;
  share_input_errors(comm, [&] {
    const Store analysis = open_analysis(run);
    const auto names = analysis.read<InputRecord>("input").names;
    const LatentLandmarks marks = embed_templates(analysis, names, templates);
    const Indices owned = owned_shapes(comm, names.size());
    sets.resize(names.size());
    parallel_for(owned.size(), [&](int i) {
      const int specimen = owned[i];
      sets[specimen] = {names[specimen], marks.labels,
                        carry_to(device, marks, specimen, read_surface(analysis, specimen))};
    });
  });
  share_with_all(comm, sets);
  return sets;
}

}  // namespace morphvq
