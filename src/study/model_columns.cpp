#include "model_columns.hpp"

#include <algorithm>
#include <cmath>

#include "design.hpp"
#include "morphvq/stats/labels.hpp"

namespace morphvq {
namespace {

bool is_centroid_size(const Study& study, const std::string& variable) {
  return variable == size_variable && !study.columns.contains(variable);
}

bool lacks_value(const Study& study, const std::string& variable, int specimen) {
  if (variable == study.group_by) return study.group[specimen] < 0;
  if (variable == "individual" || is_centroid_size(study, variable)) return false;
  return study.columns.at(variable)[specimen].empty();
}

Indices variable_levels(const Study& study, const std::string& variable, const Indices& specimens) {
  if (variable == "individual") return labels_of(pick(study.individual, specimens));
  return labels_of(pick(study.columns.at(variable), specimens));
}

/// A level for each combination of the term's factors.
Indices term_levels(const Study& study, const ModelTerm& term, const Indices& specimens) {
  Indices levels(specimens.size(), 0);
  for (const std::string& variable : term.variables) {
    if (is_covariate(study, variable)) continue;
    levels = crossed(levels, variable_levels(study, variable, specimens));
  }
  return levels;
}

/// The product of the term's covariates; empty if it has none.
VectorD term_covariate(const Study& study, const ModelTerm& term, const Indices& specimens) {
  VectorD product;
  for (const std::string& variable : term.variables) {
    if (!is_covariate(study, variable)) continue;
    const VectorD values = covariate_values(study, variable, specimens);
    product = product.size() == 0 ? values : VectorD(product.cwiseProduct(values));
  }
  return product;
}

}  // namespace

bool is_covariate(const Study& study, const std::string& variable) {
  return is_centroid_size(study, variable) || study.covariates.contains(variable);
}

VectorD covariate_values(const Study& study, const std::string& variable,
                         const Indices& specimens) {
  if (is_centroid_size(study, variable)) return log_centroid_sizes(study, specimens);
  VectorD values(std::ssize(specimens));
  for (Index i = 0; i < values.size(); ++i)
    values[i] = *study.covariates.at(variable)[specimens[i]];
  return values;
}

Indices complete_cases(const Study& study, const ModelTerms& terms, Indices specimens) {
  for (const ModelTerm& term : terms) {
    for (const std::string& variable : term.variables) {
      std::erase_if(specimens, [&](int s) { return lacks_value(study, variable, s); });
    }
  }
  return specimens;
}

std::optional<int> nested_term(const Study& study, const ModelTerms& terms, int term) {
  for (int later = term + 1; later < std::ssize(terms); ++later) {
    const std::vector<std::string>& variables = terms[later].variables;
    if (terms[later].is_nested && terms[later].contains(terms[term]) &&
        std::none_of(variables.begin(), variables.end(),
                     [&](const std::string& name) { return is_covariate(study, name); })) {
      return later;
    }
  }
  return std::nullopt;
}

int count_model_columns(const Study& study) {
  int count = 0;
  for (const ModelTerm& term : study.model) {
    count += label_count(term_levels(study, term, study.studied));
  }
  return count;
}

AnovaModel model_columns(const Study& study, const ModelTerms& terms, const Indices& specimens) {
  AnovaModel model;
  model.cell = model.individual = pick(study.individual, specimens);
  for (int t = 0; t < std::ssize(terms); ++t) {
    const std::optional<int> nested = nested_term(study, terms, t);
    model.terms.push_back({term_levels(study, terms[t], specimens),
                           term_covariate(study, terms[t], specimens),
                           nested ? term_levels(study, terms[*nested], specimens) : Indices{},
                           terms[t].contains({{"individual"}})});
    for (const std::string& variable : terms[t].variables) {
      if (is_centroid_size(study, variable)) continue;
      model.cell = crossed(model.cell, variable_levels(study, variable, specimens));
    }
  }
  return model;
}

MatrixD log_centroid_sizes(const Study& study, const Indices& specimens) {
  MatrixD logs(std::ssize(specimens), 1);
  for (Index i = 0; i < logs.rows(); ++i) logs(i, 0) = std::log(study.centroid_sizes[specimens[i]]);
  return logs;
}

}  // namespace morphvq
