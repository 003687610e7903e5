#include "methods.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

namespace morphvq {
namespace {

struct Work {
  const char* label;
  const char* reference;
};

namespace works {
constexpr Work morphvq{
    "Thomas et al. 2023",
    "Thomas OO, Shen H, Raaum RL, Harcourt-Smith WEH, Polk JD, Hasegawa-Johnson M (2023). "
    "Automated morphological phenotyping using learned shape descriptors and functional maps: a "
    "novel approach to geometric morphometrics. PLoS Computational Biology 19(1): e1009061."};
constexpr Work auto3dgm{
    "Boyer et al. 2015",
    "Boyer DM, Puente J, Gladman JT, Glynn C, Mukherjee S, Yapuncich GS, Daubechies I (2015). A "
    "new fully automated approach for aligning and comparing shapes. The Anatomical Record 298(1): "
    "249–276."};
constexpr Work harmonic_networks{
    "Wiersma et al. 2020",
    "Wiersma R, Eisemann E, Hildebrandt K (2020). CNNs on surfaces using rotation-equivariant "
    "features. ACM Transactions on Graphics 39(4): 92."};
constexpr Work functional_maps{
    "Ovsjanikov et al. 2012",
    "Ovsjanikov M, Ben-Chen M, Solomon J, Butscher A, Guibas L (2012). Functional maps: a flexible "
    "representation of maps between shapes. ACM Transactions on Graphics 31(4): 30."};
constexpr Work consistent_zoomout{
    "Huang et al. 2020",
    "Huang R, Ren J, Wonka P, Ovsjanikov M (2020). Consistent ZoomOut: efficient spectral map "
    "synchronization. Computer Graphics Forum 39(5): 265–278."};
constexpr Work limit_shapes{
    "Huang et al. 2019",
    "Huang R, Achlioptas P, Guibas L, Ovsjanikov M (2019). Limit shapes: a tool for understanding "
    "shape differences and variability in 3D model collections. Computer Graphics Forum 38(5): "
    "187–202."};
constexpr Work shape_differences{
    "Rustamov et al. 2013",
    "Rustamov RM, Ovsjanikov M, Azencot O, Ben-Chen M, Chazal F, Guibas L (2013). Map-based "
    "exploration of intrinsic shape differences and variability. ACM Transactions on Graphics "
    "32(4): 72."};
}  // namespace works

/// Writes the sentences on the maps, and remembers what they cite.
class MapsParagraph {
 public:
  MapsParagraph(const Store& analysis, const Study& study)
      : analysis_(analysis),
        study_(study),
        settings_(toml::parse(analysis.read<std::string>("settings"))) {}

  std::string write() {
    return program() + alignment() + descriptors() + refinement() + variables();
  }
  [[nodiscard]] const std::set<std::string>& citations() const { return citations_; }

 private:
  const char* cite(const Work& work) {
    citations_.insert(work.reference);
    return work.label;
  }
  [[nodiscard]] int number(const char* path) const { return settings_.at_path(path).value_or(0); }
  [[nodiscard]] bool is_on(const char* path) const {
    return settings_.at_path(path).value_or(false);
  }

  std::string program() {
    return fmt::format(
        "The surfaces of {} specimens were put into correspondence with morphvq {} (preset {}, "
        "seed {}), an independent implementation of morphVQ ({}). Each was repaired, remeshed to "
        "about {} vertices, centred and scaled to unit area, and its first {} Laplace–Beltrami "
        "eigenfunctions were computed. ",
        study_.names.size(), settings_["version"].value_or(""), settings_["preset"].value_or(""),
        number("seed"), cite(works::morphvq), number("vertices"), number("eigenpairs"));
  }

  std::string alignment() {
    const auto mirrored = std::count_if(study_.summaries.begin(), study_.summaries.end(),
                                        [](const SpecimenSummary& s) { return s.mirrored; });
    const auto flagged = std::ranges::count_if(study_.summaries, &SpecimenSummary::flagged);
    return fmt::format(
        "The surfaces were aligned by the auto3dgm algorithm ({}) on {} and then {} points{}. {}{}",
        cite(works::auto3dgm), number("align.coarse_points"), number("align.fine_points"),
        mirrored > 0 ? fmt::format(", with {} of them mirrored", mirrored) : "",
        flagged > 0
            ? fmt::format("A comparison of each with its most similar others flagged {}. ", flagged)
            : "",
        is_on("anchored")
            ? "The sound ones were then registered jointly, by smooth deformations, to one "
              "latent shape. "
            : "");
  }

  std::string descriptors() {
    const std::string fixed = settings_["fixed_descriptors"].value_or("none");
    if (fixed != "none") {
      return fmt::format("Each point was described by its {} kernel signature. ",
                         fixed == "wks" ? "wave" : "heat");
    }
    if (!is_on("learn")) return "";
    const bool borrowed =
        analysis_.has("network/borrowed") && analysis_.read<bool>("network/borrowed");
    return fmt::format(
        "A harmonic surface network ({}) was trained on {} collection for {} steps, {}without "
        "landmarks or labels, to give descriptors of each point{}. ",
        cite(works::harmonic_networks), borrowed ? "an earlier" : "the",
        analysis_.read<Matrix>("network/losses").rows(),
        is_on("anchored") ? "guided by its registration and " : "",
        is_on("anchored") ? ", with which the registration was repeated" : "");
  }

  std::string refinement() {
    std::size_t pairs = 0;
    for (int specimen = 0; specimen < std::ssize(study_.names); ++specimen) {
      pairs += analysis_.read<Indices>(specimen_path(specimen, "maps/partners")).size();
    }
    std::string text = fmt::format(
        "Functional maps ({}) between {} pairs of specimens were refined from {} to {} "
        "eigenfunctions by Consistent ZoomOut ({}){}, which gave a limit shape ({}). ",
        cite(works::functional_maps), pairs, number("zoomout.first_size"),
        number("zoomout.last_size"), cite(works::consistent_zoomout),
        is_on("zoomout.cycle_weights") ? " with weights for cycle consistency" : "",
        cite(works::limit_shapes));
    if (!is_on("anchored")) return text;
    return text + fmt::format(
                      "Every specimen was then fitted afresh to a panel of {} "
                      "representative specimens. ",
                      analysis_.read<Indices>("limit_shape/panel_specimens").size());
  }

  std::string variables() {
    return fmt::format(
        "Shape was described by the area-based and the conformal shape differences ({}) from the "
        "limit shape, apart and combined at equal total variance, and by the Procrustes "
        "coordinates of {} corresponding points and of {} auto3dgm pseudolandmarks.",
        cite(works::shape_differences), rows_of("variables/dense_points"),
        rows_of("variables/pseudolandmarks"));
  }

  [[nodiscard]] Index rows_of(const char* part) const {
    return analysis_.read<Matrix>(specimen_path(0, part)).rows();
  }

  const Store& analysis_;
  const Study& study_;
  toml::table settings_;
  std::set<std::string> citations_;
};

/// "Authors (year). Title", which two references to one work share however they give the journal.
std::string_view work_named(std::string_view reference) {
  return reference.substr(0, reference.find(". ", reference.find("). ") + 3));
}

}  // namespace

MethodsText describe_methods(const Store& analysis, const Study& study, const Findings& findings) {
  MapsParagraph maps(analysis, study);
  std::vector paragraphs{maps.write()};
  if (!findings.methods.empty()) {
    paragraphs.push_back(fmt::format("{}", fmt::join(findings.methods, " ")));
  }
  std::vector<std::string> citations = findings.citations;
  citations.insert(citations.end(), maps.citations().begin(), maps.citations().end());
  std::ranges::sort(citations);
  citations.erase(
      std::unique(citations.begin(), citations.end(),
                  [](const auto& a, const auto& b) { return work_named(a) == work_named(b); }),
      citations.end());
  return {paragraphs, citations};
}

}  // namespace morphvq
