#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "design.hpp"
#include "fitted_model.hpp"
#include "model_columns.hpp"
#include "morphvq/stats/labels.hpp"
#include "sections.hpp"

namespace morphvq {
namespace {

std::string error_name(const Study& study, int term, ErrorStratum stratum) {
  switch (stratum) {
    case ErrorStratum::replicates:
      return study.model[*nested_term(study, study.model, term)].name();
    case ErrorStratum::individuals:
      return "individuals";
    case ErrorStratum::cells:
    case ErrorStratum::cells_within_individuals:
      return "within individuals";
    default:
      return "residuals";
  }
}

void add_anova_rows(const Study& study, const std::string& kind, const FittedModel& fit,
                    ResultTable& table) {
  const auto add_row = [&](const std::string& name, const SumOfSquares& part) {
    table.rows.push_back({kind, name, count_cell(part.df), part.ss,
                          part.df > 0 ? Cell(part.ss / part.df) : Cell(), fit.share_of(part)});
  };
  for (int term = 0; term < std::ssize(study.model); ++term) {
    add_row(study.model[term].name(), fit.sums[term]);
    if (const std::optional<TermTest>& test = fit.tests[term]) {
      table.rows.back().insert(table.rows.back().end(),
                               {test->f, test->z, test->p, error_name(study, term, test->stratum),
                                count_cell(test->error_df)});
    }
  }
  add_row("residuals", fit.sums.back());
  add_row("total", fit.total());
  for (std::vector<Cell>& row : table.rows) row.resize(table.columns.size());
}

void comment_on_terms(const Study& study, const std::string& kind,
                      const std::vector<FittedModel>& fits, Findings& findings) {
  for (int term = 0; term < std::ssize(study.model); ++term) {
    const std::string name = study.model[term].name();
    if (fits.front().tests[term]) {
      findings.headlines.push_back(
          fmt::format("The term {} {}", name, effect_sentence(kind, fits, term)));
    } else {
      findings.cautions.push_back(fmt::format(
          "The term {} cannot be tested: {}.", name,
          fits.front().sums[term].df == 0
              ? "it is constant, or the terms before it already determine it"
              : "once it and the terms before it are fitted, no independent replicates remain. "
                "Move it before the covariates, or sample more widely"));
    }
  }
}

void describe_model(const Study& study, std::size_t specimens, Findings& findings) {
  std::vector<std::string> names;
  std::vector<std::string> notes;
  for (int term = 0; term < std::ssize(study.model); ++term) {
    names.push_back(study.model[term].name());
    if (const std::optional<int> nested = nested_term(study, study.model, term)) {
      notes.push_back(fmt::format(" The term {} was tested on the means of {}.", names.back(),
                                  study.model[*nested].name()));
    }
  }
  if (models_size(study)) notes.emplace_back(" Size was the logarithm of centroid size.");
  findings.methods.push_back(fmt::format(
      "The model shape ~ {} was fitted to {} specimens with sequential sums of squares, and tested "
      "by residual randomisation (Collyer et al. 2015).{}",
      fmt::join(names, " + "), specimens, fmt::join(notes, "")));
  cite_residual_randomisation(findings);
  for (const auto& [name, values] : study.covariates) {
    constexpr std::size_t few_values = 5;
    if (std::set(values.begin(), values.end()).size() > few_values) continue;
    findings.cautions.push_back(fmt::format(
        "The model takes {0} as a number. If its values name groups, write factor({0}).", name));
  }
}

void caution_on_incomplete_cases(const Study& study, const Indices& complete, Findings& findings) {
  Indices left_out;
  std::set_difference(study.studied.begin(), study.studied.end(), complete.begin(), complete.end(),
                      std::back_inserter(left_out));
  // Those without a group have been named already.
  if (!study.groups.empty()) std::erase_if(left_out, [&](int s) { return study.group[s] < 0; });
  if (left_out.empty()) return;
  findings.cautions.push_back(
      fmt::format("Specimens that lack a value of the model are left out of it ({}): {}.",
                  left_out.size(), some_names(pick(study.names, left_out))));
}

}  // namespace

void add_model_anova(const Communicator& comm, const Study& study, Findings& findings) {
  if (study.model.empty()) return;
  const Indices complete = complete_cases(study, study.model, study.studied);
  caution_on_incomplete_cases(study, complete, findings);
  const std::vector<Sample> samples = samples_of(study, complete);
  if (samples.empty()) {
    findings.cautions.emplace_back(
        "The model is not fitted: fewer than three specimens have all its values.");
    return;
  }
  const auto fits = compute_everywhere(comm, samples.size(), [&](int i) {
    return fit_model(study, model_columns(study, study.model, samples[i].specimens),
                     samples[i].scores());
  });
  ResultTable table{
      "statistics/anova.csv",
      "Permutation analysis of variance",
      "Each term is fitted after those above it. r2 is its share of the variance, z its effect "
      "size, "
      "and error what it was tested against.",
      {"variables", "term", "df", "ss", "ms", "r2", "f", "z", "p", "error", "error_df"},
      {}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    add_anova_rows(study, samples[i].kind(), fits[i], table);
  }
  findings.tables.push_back(std::move(table));
  comment_on_terms(study, samples.front().kind(), fits, findings);
  describe_model(study, complete.size(), findings);
}

}  // namespace morphvq
