#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "morphvq/align/alignment.hpp"
#include "morphvq/hsn/settings.hpp"
#include "morphvq/latent/consistent_zoomout.hpp"
#include "morphvq/latent/frozen_panel.hpp"

namespace morphvq {

/// All that decides a run's results, apart from its input. The defaults are the default preset.
struct Settings {
  std::string preset = "default";
  int seed = 0;
  std::string pairs = "auto";  ///< Or "all".
  int vertices = 12000;
  int eigenpairs = 100;
  /// Register the shapes, keep their positions in every match, and end with the fit to a panel.
  bool anchored = true;
  bool learn = true;
  /// "wks" or "hks": what the first maps are solved from if neither `anchored` nor `learn` is set.
  std::string fixed_descriptors = "none";
  /// The network describes each shape on this many different samples, whose mean is less noisy.
  int descriptor_samplings = 3;
  int dense_points = 1000;
  AlignSettings align;
  RegistrationSettings registration;
  NetworkSettings network;
  ZoomOutSettings zoomout;
  PanelSettings panel;

  static void fields(auto& self, auto&& visit) {
    visit("preset", self.preset);
    visit("seed", self.seed);
    visit("pairs", self.pairs);
    visit("vertices", self.vertices);
    visit("eigenpairs", self.eigenpairs);
    visit("anchored", self.anchored);
    visit("learn", self.learn);
    visit("fixed_descriptors", self.fixed_descriptors);
    visit("descriptor_samplings", self.descriptor_samplings);
    visit("dense_points", self.dense_points);
    visit("align", self.align);
    visit("registration", self.registration);
    visit("network", self.network);
    visit("zoomout", self.zoomout);
    visit("panel", self.panel);
  }
};

/// "default", "fast" or "paper". Throws InputError for any other name.
[[nodiscard]] Settings preset_settings(const std::string& name);

/// How many points of each shape stay in memory: the most that any stage matches.
[[nodiscard]] int sample_count(const Settings& settings);

/// One sentence for each value that is out of range or at odds with another.
[[nodiscard]] std::vector<std::string> problems(const Settings& settings);

/// Every setting, and the program's version.
[[nodiscard]] std::string to_toml(const Settings& settings);

/// The file's values on top of a preset: the one that it names, or else `preset`, or else the
/// default. Throws InputError, listing every unknown name and value of the wrong kind.
[[nodiscard]] Settings read_settings(const std::filesystem::path& file,
                                     const std::optional<std::string>& preset);

/// The same for text, which messages call `source`.
[[nodiscard]] Settings parse_settings(const std::string& text, const std::string& source,
                                      const std::optional<std::string>& preset = {});

}  // namespace morphvq
