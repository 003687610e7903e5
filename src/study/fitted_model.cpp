#include "fitted_model.hpp"

#include <algorithm>

#include "sections.hpp"

namespace morphvq {

FittedModel fit_model(const Study& study, const AnovaModel& model, const MatrixD& scores) {
  FittedModel fit{sums_of_squares(model, scores), {}};
  for (int term = 0; term < std::ssize(model.terms); ++term) {
    fit.tests.push_back(test_term(model, term, scores, study.permutations, study.seed));
  }
  return fit;
}

std::string effect_sentence(const std::string& kind, const std::vector<FittedModel>& fits,
                            int term) {
  const FittedModel& first = fits.front();
  const auto significant = std::count_if(fits.begin(), fits.end(), [&](const FittedModel& fit) {
    return fit.tests[term] && fit.tests[term]->p <= headline_level;
  });
  return fmt::format(
      "explains {} of the variance of the {} variables (p = {:.2g}), and is significant for {} of "
      "the {} kinds of variable.",
      as_percent(first.share_of(first.sums[term])), kind, first.tests[term]->p, significant,
      fits.size());
}

void cite_residual_randomisation(Findings& findings) {
  const std::string work =
      "Collyer ML, Sekora DJ, Adams DC (2015). A method for analysis of phenotypic change for "
      "phenotypes described by high-dimensional data. Heredity 115: 357–365.";
  if (std::find(findings.citations.begin(), findings.citations.end(), work) ==
      findings.citations.end()) {
    findings.citations.push_back(work);
  }
}

}  // namespace morphvq
