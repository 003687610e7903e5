#pragma once
#include <vector>

#include "morphvq/maps/registration.hpp"

namespace morphvq {

struct PanelSettings {
  int members = 24;
  int samples = 2000;  ///< Of each member, in the last match.
  /// A specimen brings this many times a member's points to a match. The members' samples
  /// are the same for everyone, so it is the specimen's that put noise into its variables.
  int oversampling = 3;
  /// Descriptors join this share of the levels. They find the right region, but are coarser than
  /// the last levels.
  double described_share = 0.67;
  FeatureWeights weights{.normal = 0.025,
                         .curvature = 0.004,
                         .max_curvature = 0.0095,
                         .min_curvature = 0.008,
                         .anisotropy = 0.025};

  static void fields(auto& self, auto&& visit) {
    visit("members", self.members);
    visit("samples", self.samples);
    visit("oversampling", self.oversampling);
    visit("described_share", self.described_share);
    visit("weights", self.weights);
  }
};

/// One specimen's view of the limit shape, one row a sample.
struct PanelMember {
  Matrix registration_features;
  Matrix matching_features;
  Matrix latent_functions;  ///< Φ Y

  static void fields(auto& self, auto&& visit) {
    visit("registration_features", self.registration_features);
    visit("matching_features", self.matching_features);
    visit("latent_functions", self.latent_functions);
  }
};

[[nodiscard]] PanelMember panel_member(const SurfaceFields& surface, const Deformation& deformation,
                                       const Matrix& latent_basis,
                                       const RegistrationSettings& registration,
                                       const PanelSettings& settings);

/// Up to `count` of the candidates that together lie closest to all rows of `signatures`, the most
/// central first: greedy k-medoids.
[[nodiscard]] Indices choose_panel(const Matrix& signatures, const Indices& candidates, int count);

/// A specimen's place on the limit shape.
struct LatentFit {
  Matrix embedding;  ///< One row a vertex. Corresponding points of all specimens are nearest here.
  Matrix latent_basis;  ///< Y
};

/// What is known of a specimen beyond its surface.
struct Hints {
  Matrix pinned;  ///< Points of it, one a row,
  Matrix latent;  ///< and their places on the limit shape.
  /// It already lies on its own part of the limit shape, and must not be stretched over the rest.
  bool partial = false;
};

/// The limit shape, frozen as a few specimens. Fitting to it involves no random partners, so copies
/// of a bone get the same variables, and it needs nothing of the rest of the collection.
class FrozenPanel {
 public:
  FrozenPanel(kernels::Device& device, std::vector<PanelMember> members,
              const RegistrationSettings& registration, const PanelSettings& settings);

  /// Registers the surface to the members afresh, then pulls their latent functions back, averages
  /// them and projects them on its first `size` eigenfunctions. Thread-safe.
  [[nodiscard]] LatentFit fit(const SurfaceFields& surface, int size,
                              const Hints& hints = {}) const;

 private:
  [[nodiscard]] Deformation register_surface(const SurfaceFields& surface,
                                             const Hints& hints) const;
  [[nodiscard]] std::vector<PointMaps> match(const Matrix& features,
                                             const std::vector<DeviceMatrix>& clouds,
                                             const Indices& members, int member_points) const;

  kernels::Device& device_;
  std::vector<PanelMember> members_;
  RegistrationSettings registration_;
  PanelSettings settings_;
  /// The members' registration features, with their descriptors and without.
  struct Clouds {
    FeatureWeights weights;
    std::vector<Matrix> on_host;
    std::vector<DeviceMatrix> on_device;
  };
  Clouds described_;
  Clouds plain_;
  std::vector<DeviceMatrix> matching_clouds_;
};

}  // namespace morphvq
