#pragma once
#include "morphvq/base/matrix.hpp"

// auto3dgm's comparison of two shapes (Boyer et al. 2015). Points are rows, so maps act from the
// right.
namespace morphvq {

/// The points centred and scaled to unit Frobenius norm.
[[nodiscard]] Matrix normalised_cloud(const MatrixView& points);

/// Rows of `directions` are a cloud's principal axes, longest first, and form a rotation.
struct PrincipalAxes {
  Eigen::Matrix3d directions;
  Eigen::Vector3d lengths;
};
[[nodiscard]] PrincipalAxes principal_axes(const Matrix& cloud);

/// An orthogonal map with second[match] · turn ≈ first, and the Frobenius norm of what remains.
struct RigidFit {
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  double distance = 0;

  static void fields(auto& self, auto&& visit) {
    visit("turn", self.turn);
    visit("distance", self.distance);
  }
};

/// The best rotation, and the best map that mirrors.
struct PairFit {
  RigidFit same_hand;
  RigidFit other_hand;

  [[nodiscard]] const RigidFit& with_mirror(bool mirror) const {
    return mirror ? other_hand : same_hand;
  }
  [[nodiscard]] bool prefers_mirror() const { return other_hand.distance < same_hand.distance; }
  [[nodiscard]] const RigidFit& best() const { return with_mirror(prefers_mirror()); }

  static void fields(auto& self, auto&& visit) {
    visit("same_hand", self.same_hand);
    visit("other_hand", self.other_hand);
  }
};

struct MatchedFit {
  RigidFit fit;
  Indices match;
};

/// Alternates optimal assignment and the orthogonal fit, from `start` and keeping its hand, until
/// the distance stops falling. The clouds are normalised and of one size.
[[nodiscard]] MatchedFit refine_fit(const Matrix& first, const Matrix& second,
                                    const Eigen::Matrix3d& start);

/// Refines the 8 ways to lay one cloud's principal axes on the other's. Where two axes are of
/// nearly one length their directions mean little, so turns in their plane are tried too.
[[nodiscard]] PairFit fit_pair(const Matrix& first, const Matrix& second);

}  // namespace morphvq
