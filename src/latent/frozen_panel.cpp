#include "morphvq/latent/frozen_panel.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/surface_fields.hpp"

namespace morphvq {
namespace {

/// Each pin outweighs the matches around it, and holds the nearest of the pulled points.
void add_pins(Matrix& pull, const Matrix& positions, const Hints& hints) {
  const float weight = 0.2F * pull.col(3).sum();
  for (Index pin = 0; pin < hints.pinned.rows(); ++pin) {
    Index point = 0;
    (positions.topRows(pull.rows()).rowwise() - hints.pinned.row(pin))
        .rowwise()
        .squaredNorm()
        .minCoeff(&point);
    pull.row(point).head(3) +=
        weight * (hints.latent.row(pin) + positions.row(point) - hints.pinned.row(pin));
    pull(point, 3) += weight;
  }
}

}  // namespace

PanelMember panel_member(const SurfaceFields& surface, const Deformation& deformation,
                         const Matrix& latent_basis, const RegistrationSettings& registration,
                         const PanelSettings& settings) {
  const Matrix latent = latent_positions(surface, deformation, settings.samples);
  return {anchor_features(surface, latent_positions(surface, deformation, registration.samples),
                          registration.weights),
          anchor_features(surface, latent, settings.weights),
          product(surface.basis.vectors.topLeftCorner(latent.rows(), latent_basis.rows()),
                  latent_basis)};
}

Indices choose_panel(const Matrix& signatures, const Indices& candidates, int count) {
  constexpr std::size_t most_candidates = 256;  // Keeps the cost linear in the collection.
  Indices pool;
  for (std::size_t i = 0; i < candidates.size(); i += 1 + candidates.size() / most_candidates) {
    pool.push_back(candidates[i]);
  }
  Matrix distances(pool.size(), signatures.rows());
  for (Index i = 0; i < distances.rows(); ++i) {
    distances.row(i) = (signatures.rowwise() - signatures.row(pool[i])).rowwise().norm();
  }
  Eigen::RowVectorXf to_panel = distances.colwise().maxCoeff();
  Vector taken = Vector::Zero(distances.rows());
  Indices panel;
  while (std::ssize(panel) < std::min<Index>(count, distances.rows())) {
    Index best = 0;
    (distances.cwiseMin(to_panel.replicate(distances.rows(), 1)).rowwise().sum() + taken)
        .minCoeff(&best);
    taken[best] = std::numeric_limits<float>::infinity();
    to_panel = to_panel.cwiseMin(distances.row(best));
    panel.push_back(pool[best]);
  }
  return panel;
}

FrozenPanel::FrozenPanel(kernels::Device& device, std::vector<PanelMember> members,
                         const RegistrationSettings& registration, const PanelSettings& settings)
    : device_(device),
      members_(std::move(members)),
      registration_(registration),
      settings_(settings) {
  described_.weights = plain_.weights = registration.weights;
  plain_.weights.descriptor = 0;
  for (const PanelMember& member : members_) {
    described_.on_host.push_back(member.registration_features);
    plain_.on_host.emplace_back(
        member.registration_features.leftCols(geometric_feature_count(registration.weights)));
    for (Clouds* clouds : {&described_, &plain_})
      clouds->on_device.emplace_back(device, clouds->on_host.back());
    matching_clouds_.emplace_back(device, member.matching_features);
  }
}

std::vector<PointMaps> FrozenPanel::match(const Matrix& features,
                                          const std::vector<DeviceMatrix>& clouds,
                                          const Indices& members, int member_points) const {
  const DeviceMatrix specimen(device_, features);
  std::vector<CloudPair> batch;
  batch.reserve(members.size());
  for (const int member : members)
    batch.push_back({specimen.cloud(), clouds[member].cloud(member_points)});
  return match_pairs(device_, batch, specimen.columns());
}

Deformation FrozenPanel::register_surface(const SurfaceFields& surface, const Hints& hints) const {
  // Each level refits the whole deformation, so only the last needs to hear every member.
  constexpr std::size_t members_in_turn = 4;
  constexpr double partial_strictness = 1;
  const std::vector<RegistrationLevel> levels = registration_levels(registration_, surface);
  Deformation deformation;
  std::size_t turn = 0;
  for (const RegistrationLevel& level : levels) {
    const bool last = &level == &levels.back();
    Indices members(last ? members_.size() : std::min(members_in_turn, members_.size()));
    for (int& member : members) member = static_cast<int>(turn++ % members_.size());
    const int points = std::min(settings_.oversampling * level.points, surface.size());
    const auto step = static_cast<int>(&level - levels.data());
    const Clouds& clouds =
        step < settings_.described_share * registration_.levels ? described_ : plain_;
    const Matrix features =
        anchor_features(surface, latent_positions(surface, deformation, points), clouds.weights);
    const auto maps = match(features, clouds.on_device, members, level.points);
    Matrix pull = no_pull(points);
    for (std::size_t m = 0; m < maps.size(); ++m) {
      add_pull(pull, features, clouds.on_host[members[m]], maps[m].p2p_12,
               hints.partial ? Indices() : maps[m].p2p_21,
               hints.partial ? partial_strictness : strictness_at(registration_, step));
    }
    add_pins(pull, surface.positions, hints);
    deformation = fit_deformation(surface, pull, level.size, level.stiffness);
  }
  return deformation;
}

LatentFit FrozenPanel::fit(const SurfaceFields& surface, int size, const Hints& hints) const {
  LatentFit result;
  result.embedding = anchor_features(
      surface, latent_positions(surface, register_surface(surface, hints), surface.size()),
      settings_.weights);
  // The variables come straight from this match, and show its sampling most.
  const int count = std::min(2 * settings_.oversampling * settings_.samples, surface.size());
  Indices everyone(members_.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  const auto maps =
      match(result.embedding.topRows(count), matching_clouds_, everyone, settings_.samples);
  Matrix pulled = Matrix::Zero(count, members_.front().latent_functions.cols());
  for (std::size_t m = 0; m < maps.size(); ++m) {
    for (int i = 0; i < count; ++i)
      pulled.row(i) += members_[m].latent_functions.row(maps[m].p2p_12[i]);
  }
  result.latent_basis =
      product(basis_projector(surface.basis.vectors.topLeftCorner(count, size)), pulled) /
      static_cast<float>(maps.size());
  return result;
}

}  // namespace morphvq
