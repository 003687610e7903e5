#include "morphvq/pipeline/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "morphvq/align/quick_look.hpp"
#include "morphvq/base/dense.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/mesh_files.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/size_outliers.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/collection.hpp"

namespace morphvq {
namespace {

/// The surface's three principal radii and its mean edge, in units of √area. Copies of a mesh share
/// them whatever their pose, side, units, order and format.
using MeshFingerprint = std::array<double, 4>;

MeshFingerprint fingerprint_of(const TriangleMesh& mesh, double size) {
  const Point centre = surface_centroid(mesh);
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  double edges = 0;
  for (Index face = 0; face < mesh.faces.rows(); ++face) {
    const double share = area_vector(mesh, face).norm() / (size * size);
    for (int corner = 0; corner < 3; ++corner) {
      const Point point = mesh.vertices.row(mesh.faces(face, corner));
      const Point offset = (point - centre) / size;
      moments.noalias() += share / 3 * offset.transpose() * offset;
      edges += (mesh.vertices.row(mesh.faces(face, (corner + 1) % 3)) - point).norm() / size;
    }
  }
  const VectorD radii = symmetric_eigen(moments).values.cwiseMax(0).cwiseSqrt();
  return {radii[2], radii[1], radii[0], edges / static_cast<double>(mesh.faces.size())};
}

/// One entry a file. Only its owner has the samples.
struct MeshSurvey {
  ShapeTable<InspectedMesh> meshes;
  ShapeTable<MeshFingerprint> fingerprints;
  ShapeTable<OrientedSamples> samples;
  Indices usable;
};

void survey_mesh(const std::string& file, int shape, MeshSurvey& survey) {
  InspectedMesh& mesh = survey.meshes[shape];
  mesh.file = file;
  std::string prefix;  // The reader names the file itself.
  try {
    const TaggedMesh read = read_tagged_mesh(file);
    MeshCensus& census = mesh.census;
    census.vertices = static_cast<int>(read.mesh.vertices.rows());
    census.faces = static_cast<int>(read.mesh.faces.rows());
    census.space = read.space;
    prefix = file + ": ";
    const RepairedMesh repaired = repair(read.mesh);
    census.pieces = repaired.pieces;
    census.holes = repaired.filled_holes;
    census.openings = repaired.openings;
    census.handles = repaired.handles;
    census.size = std::sqrt(surface_area(repaired.mesh));
    const auto first_repair = repaired.notes.begin() + (repaired.is_broken() ? 1 : 0);
    mesh.warnings.assign(repaired.notes.begin(), first_repair);
    mesh.repairs.assign(first_repair, repaired.notes.end());
    survey.fingerprints[shape] = fingerprint_of(repaired.mesh, census.size);
    survey.samples[shape] = sample_surface(repaired.mesh);
  } catch (const InputError& error) {
    mesh.problem = prefix + error.what();
  }
}

MeshSurvey survey_meshes(const Communicator& comm, const Collection& collection) {
  MeshSurvey survey;
  survey.meshes.resize(collection.size());
  survey.fingerprints.resize(collection.size());
  survey.samples.resize(collection.size());
  const Indices owned = owned_shapes(comm, collection.size());
  parallel_for(owned.size(),
               [&](int i) { survey_mesh(collection.files[owned[i]], owned[i], survey); });
  share_with_all(comm, survey.meshes);
  share_with_all(comm, survey.fingerprints);
  for (int shape = 0; shape < collection.size(); ++shape) {
    if (survey.meshes[shape].problem.empty()) survey.usable.push_back(shape);
  }
  return survey;
}

void warn_of_sizes(const Collection& collection, MeshSurvey& survey) {
  std::vector<double> sizes;
  for (const int shape : survey.usable) {
    sizes.push_back(survey.meshes[shape].census.size *
                    collection.millimetres_per_unit[shape].value_or(1));
  }
  const std::vector<std::string> remarks = size_remarks(sizes);
  for (std::size_t i = 0; i < remarks.size(); ++i) {
    if (!remarks[i].empty()) survey.meshes[survey.usable[i]].warnings.push_back(remarks[i]);
  }
}

void warn_of_openings(MeshSurvey& survey) {
  const auto is_open = [&](int shape) { return survey.meshes[shape].census.openings > 0; };
  const bool most_are_open =
      2 * std::ranges::count_if(survey.usable, is_open) > std::ssize(survey.usable);
  for (const int shape : survey.usable) {
    if (is_open(shape) == most_are_open) continue;
    survey.meshes[shape].warnings.emplace_back(
        most_are_open ? "closed, while most are open"
                      : "has an opening too wide to fill, while most are closed");
  }
}

void warn_of_duplicates(const Collection& collection, MeshSurvey& survey) {
  // Above the rounding of a text file, and far below what two specimens differ by.
  constexpr double tolerance = 3e-6;
  const auto& prints = survey.fingerprints;
  Indices order = survey.usable;
  std::ranges::stable_sort(order, {}, [&](int shape) { return prints[shape]; });
  const auto close = [](double a, double b) { return std::abs(a - b) < tolerance; };
  Indices twin(collection.size(), -1);
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && close(prints[*a][0], prints[*b][0]); ++b) {
      if (!std::ranges::equal(prints[*a], prints[*b], close)) continue;
      twin[*a] = *b;
      twin[*b] = *a;
      break;
    }
  }
  for (const int shape : survey.usable) {
    if (twin[shape] < 0) continue;
    survey.meshes[shape].warnings.push_back("a duplicate of " + collection.names[twin[shape]]);
  }
}

/// Returns a remark on the whole collection.
std::string compare_sides(const Communicator& comm, const Collection& collection,
                          MeshSurvey& survey) {
  // Without the unusable files the shapes have other numbers, and so other owners.
  const Indices& usable = survey.usable;
  const Indices mine = owned_shapes(comm, usable.size());
  Indices needed;
  for (const int i : mine) needed.push_back(usable[i]);
  ShapeExchange(comm, needed).fetch(survey.samples);
  ShapeTable<OrientedSamples> samples(usable.size());
  for (const int i : mine) samples[i] = std::move(survey.samples[usable[i]]);
  std::vector<Side> sides;
  for (const int shape : usable) sides.push_back(collection.sides[shape]);

  const std::optional<Hands> hands = quick_hands(comm, samples, sides);
  if (!hands) return "Sides: left cannot be told from right by these shapes";
  const auto mirrored = std::count(hands->mirrored.begin(), hands->mirrored.end(), true);
  const bool is_mixed = mirrored > 1 && 5 * mirrored > std::ssize(usable);
  for (std::size_t i = 0; i < usable.size(); ++i) {
    InspectedMesh& mesh = survey.meshes[usable[i]];
    mesh.mirrored = hands->mirrored[i];
    if (hands->contradicts_side[i]) {
      mesh.warnings.emplace_back("its shape is of the other side than the groups table says");
    } else if (hands->mirrored[i] && !is_mixed && sides[i] == Side::unknown) {
      mesh.warnings.emplace_back("of the other side than most");
    }
  }
  if (mirrored == 0) return "Sides: all are of one side";
  return fmt::format("Sides: {} of one side, and {} of the other, which a run would mirror",
                     std::ssize(usable) - mirrored, mirrored);
}

}  // namespace

Inspection inspect_collection(const Communicator& comm,
                              const std::vector<std::filesystem::path>& inputs,
                              const std::optional<std::filesystem::path>& groups) {
  Inspection inspection;
  const Collection collection = list_collection(comm, inputs, groups, inspection.problems);
  inspection.remarks = collection.remarks;
  MeshSurvey survey = survey_meshes(comm, collection);
  warn_of_sizes(collection, survey);
  warn_of_openings(survey);
  warn_of_duplicates(collection, survey);
  if (survey.usable.size() >= min_specimens) {
    inspection.remarks.push_back(compare_sides(comm, collection, survey));
  }
  inspection.meshes = std::move(survey.meshes);
  for (const InspectedMesh& mesh : inspection.meshes) {
    if (!mesh.problem.empty()) inspection.problems.push_back(mesh.problem);
  }
  return inspection;
}

}  // namespace morphvq
