#pragma once
#include "morphvq/stats/anova.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

struct FittedModel {
  std::vector<SumOfSquares> sums;  ///< Of each term, then of the residuals.
  std::vector<std::optional<TermTest>> tests;

  [[nodiscard]] SumOfSquares total() const {
    SumOfSquares all;
    for (const SumOfSquares& part : sums) all = {all.df + part.df, all.ss + part.ss};
    return all;
  }
  [[nodiscard]] double share_of(const SumOfSquares& part) const {
    return part.ss > 0 ? part.ss / total().ss : 0;
  }
  static void fields(auto& self, auto&& visit) {
    visit("sums", self.sums);
    visit("tests", self.tests);
  }
};

[[nodiscard]] FittedModel fit_model(const Study& study, const AnovaModel& model,
                                    const MatrixD& scores);

/// "explains 42% of the variance…", from the fits of all kinds of variable. The first, of `kind`,
/// has tested the term.
[[nodiscard]] std::string effect_sentence(const std::string& kind,
                                          const std::vector<FittedModel>& fits, int term);

/// Adds Collyer et al. 2015, once.
void cite_residual_randomisation(Findings& findings);

}  // namespace morphvq
