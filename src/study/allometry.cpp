#include "design.hpp"
#include "fitted_model.hpp"
#include "model_columns.hpp"
#include "morphvq/base/double_products.hpp"
#include "morphvq/stats/labels.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

struct SizeCorrection {
  VectorD regression_scores;  ///< Along the direction in which shape changes with size.
  Matrix corrected_scores;    ///< The principal components of the residuals.

  static void fields(auto& self, auto&& visit) {
    visit("regression_scores", self.regression_scores);
    visit("corrected_scores", self.corrected_scores);
  }
};

/// Principal components. Of a large matrix only the columns of most variance are turned, and the
/// others follow as they are, which keeps distances exact without a cubic cost.
Matrix residual_components(const MatrixD& residuals) {
  constexpr Index most_turned = 1000;
  if (std::min(residuals.rows() - 1, residuals.cols()) <= most_turned) {
    return principal_components(residuals).scores.cast<float>();
  }
  const MatrixD sorted = residuals(Eigen::all, columns_by_variance(residuals));
  Matrix scores = sorted.cast<float>();
  scores.leftCols(most_turned) =
      principal_components(sorted.leftCols(most_turned)).scores.cast<float>();
  return scores;
}

SizeCorrection correct_for_size(const Study& study, const Sample& sample) {
  MatrixD shapes = about_mean(sample.scores());
  const MatrixD sizes = about_mean(log_centroid_sizes(study, sample.specimens)).normalized();
  const MatrixD slope = transposed_times(sizes, shapes);
  const VectorD regression_scores = times_transposed(shapes, slope.normalized());
  for (Index row = 0; row < shapes.rows(); ++row) shapes.row(row) -= sizes(row, 0) * slope;
  return {regression_scores, residual_components(shapes)};
}

void add_size_corrections(const Communicator& comm, const Study& study,
                          const std::vector<Sample>& samples, Findings& findings) {
  auto corrections =
      compute_own(comm, samples.size(), [&](int i) { return correct_for_size(study, samples[i]); });
  // Only the root writes them, and they are as large as the scores.
  ShapeExchange(comm, first_indices(comm.is_root() ? std::ssize(samples) : 0)).fetch(corrections);
  if (!comm.is_root()) return;
  ResultTable table{"statistics/sizes.csv",
                    "",
                    "",
                    {"variables", "specimen", "centroid_size", "regression_score"},
                    {}};
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const Sample& sample = samples[k];
    for (Index i = 0; i < std::ssize(sample.specimens); ++i) {
      const int s = sample.specimens[i];
      table.rows.push_back({sample.kind(), study.names[s], study.centroid_sizes[s],
                            corrections[k].regression_scores[i]});
    }
    findings.score_tables.push_back({fmt::format("statistics/size_corrected/{}.csv", sample.kind()),
                                     pick(study.names, sample.specimens),
                                     std::move(corrections[k].corrected_scores)});
  }
  findings.tables.push_back(std::move(table));
}

}  // namespace

void add_allometry(const Communicator& comm, const Study& study, Findings& findings) {
  if (!study.size_problem.empty()) {
    findings.cautions.push_back("Allometry is not tested: " + study.size_problem);
    return;
  }
  const std::vector<Sample> samples = samples_of(study, study.studied);
  const auto fits = compute_everywhere(comm, samples.size(), [&](int i) {
    const Sample& sample = samples[i];
    const AnovaModel model{
        {{Indices(sample.specimens.size(), 0), log_centroid_sizes(study, sample.specimens), {}}},
        sample.individual,
        sample.individual};
    return fit_model(study, model, sample.scores());
  });
  if (fits.empty() || !fits.front().tests.front()) {
    findings.cautions.emplace_back(
        "Allometry is not tested: it takes three individuals that differ in size and shape.");
    return;
  }
  ResultTable table{
      "statistics/allometry.csv",
      "Allometry",
      "The regression of shape on the logarithm of centroid size, across all groups. r2 is "
      "the share of the variance that size explains, and z the effect size.",
      {"variables", "specimens", "r2", "f", "z", "p"},
      {}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::optional<TermTest>& test = fits[i].tests.front();
    if (!test) continue;
    table.rows.push_back({samples[i].kind(), count_cell(samples[i].specimens.size()),
                          fits[i].share_of(fits[i].sums.front()), test->f, test->z, test->p});
  }
  findings.tables.push_back(std::move(table));
  add_size_corrections(comm, study, samples, findings);
  // A model that begins with size has said the same.
  if (!models_size(study) || study.model.front().name() != size_variable) {
    findings.headlines.push_back("Size alone " + effect_sentence(samples.front().kind(), fits, 0));
  }
  findings.methods.emplace_back(
      "Allometry was tested by regressing shape on the logarithm of the centroid size of the dense "
      "corresponding points (Collyer et al. 2015); the residuals gave the size-corrected scores.");
  cite_residual_randomisation(findings);
}

}  // namespace morphvq
