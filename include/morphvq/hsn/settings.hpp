#pragma once
#include <string>
#include <vector>

namespace morphvq {

/// The harmonic surface network and its training; the defaults are the default preset. Lengths are
/// in units of √area. Lists have one entry a level of the U, the finest first.
struct NetworkSettings {
  /// A mesh with fewer vertices than the first level scales all levels down in proportion.
  std::vector<int> points{1000, 400, 100, 30};
  /// Of the geodesic disc that a convolution covers.
  std::vector<double> radii{0.08, 0.14, 0.28, 0.55};
  /// Complex channels in each of the two streams.
  std::vector<int> widths{16, 16, 16, 16};
  /// Residual blocks on the way down the U, and on the way up.
  std::vector<int> down_blocks{1, 1, 1, 1};
  std::vector<int> up_blocks{1, 1, 1, 0};
  /// A disc with more points than this keeps a sample from all over it.
  int neighbours = 32;
  /// Log maps by the vector heat method, in place of the much cheaper local unfolding.
  bool vector_heat = false;
  /// The input is the normal and the curvatures, and not the position: given that, the network
  /// only learns to repeat its teacher.
  bool local_inputs = true;
  int descriptor_channels = 300;
  int matching_channels = 16;

  /// Eigenfunctions in a functional map.
  int map_size = 70;
  /// The weight α of commutativity with the Laplacian in the map solve, and the ridge.
  double map_regularisation = 1e-3;
  double map_ridge = 1e-5;

  /// Each weighs a mean squared entry. A term of weight zero is not computed.
  double bijectivity_weight = 10;
  double orthogonality_weight = 10;
  double laplacian_weight = 100;
  double descriptor_weight = 1e4;
  /// How many descriptors of each step the maps should commute with.
  int commuted_descriptors = 2;

  /// The teacher loss weighs a mean cross-entropy between the softmax of cosines / temperature
  /// and a Gaussian of distance on the limit shape.
  double teacher_weight = 1.0;
  double teacher_temperature = 0.06;
  double teacher_sigma = 0.015;

  /// Training ends after `steps` steps or `epochs` passes over all pairs, whichever is sooner.
  int steps = 200;
  int epochs = 1000;
  /// A step's groups are independent, so this many cores can share it. The losses compare every
  /// pair within a group. A small collection takes fewer groups: about half of its shapes a step.
  int groups_per_step = 16;
  int group_size = 2;
  double learning_rate = 5e-2;
  /// Warm the rate up and let it fall to zero, in place of keeping it constant.
  bool anneal = true;

  static void fields(auto& self, auto&& visit) {
    visit("points", self.points);
    visit("radii", self.radii);
    visit("widths", self.widths);
    visit("down_blocks", self.down_blocks);
    visit("up_blocks", self.up_blocks);
    visit("neighbours", self.neighbours);
    visit("vector_heat", self.vector_heat);
    visit("local_inputs", self.local_inputs);
    visit("descriptor_channels", self.descriptor_channels);
    visit("matching_channels", self.matching_channels);
    visit("map_size", self.map_size);
    visit("map_regularisation", self.map_regularisation);
    visit("map_ridge", self.map_ridge);
    visit("bijectivity_weight", self.bijectivity_weight);
    visit("orthogonality_weight", self.orthogonality_weight);
    visit("laplacian_weight", self.laplacian_weight);
    visit("descriptor_weight", self.descriptor_weight);
    visit("commuted_descriptors", self.commuted_descriptors);
    visit("teacher_weight", self.teacher_weight);
    visit("teacher_temperature", self.teacher_temperature);
    visit("teacher_sigma", self.teacher_sigma);
    visit("steps", self.steps);
    visit("epochs", self.epochs);
    visit("groups_per_step", self.groups_per_step);
    visit("group_size", self.group_size);
    visit("learning_rate", self.learning_rate);
    visit("anneal", self.anneal);
  }
};

/// The network of Thomas et al. 2023: 17 blocks on 12,000 vertices, positions for input, no
/// teacher, and one epoch of one pair a step.
[[nodiscard]] NetworkSettings paper_network_settings();

/// One sentence for each value that is out of range, starting with the setting's name.
[[nodiscard]] std::vector<std::string> problems(const NetworkSettings& settings);

}  // namespace morphvq
