#include "covariates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model_columns.hpp"
#include "morphvq/study/common_mesh.hpp"

namespace morphvq {

PriorCovariates::PriorCovariates(const Study& study) : study_(study) {
  Indices grouped = study.studied;
  std::erase_if(grouped, [&](int specimen) { return study.group[specimen] < 0; });
  std::vector<std::string> found;
  for (const ModelTerm& term : study.model) {
    if (term.variables == std::vector{study.group_by}) {
      names_ = found;
    } else if (term.variables.size() == 1 && is_covariate(study, term.variables.front()) &&
               complete_cases(study, {term}, grouped) == grouped) {
      found.push_back(term.variables.front());
    }
  }
}

std::string PriorCovariates::proviso() const {
  if (names_.empty()) return "";
  return fmt::format(" beyond what {} explain{}", fmt::join(names_, " and "),
                     names_.size() == 1 ? "s" : "");
}

Matrix PriorCovariates::basis(const Indices& specimens) const {
  constexpr double negligible = 1e-9;
  std::vector<VectorD> found{VectorD::Ones(std::ssize(specimens)).normalized()};
  for (const std::string& name : names_) {
    VectorD column = covariate_values(study_, name, specimens).normalized();
    for (const VectorD& earlier : found) column -= earlier.dot(column) * earlier;
    if (column.norm() > negligible) found.push_back(column.normalized());
  }
  Matrix columns(std::ssize(specimens), std::ssize(found) - 1);
  for (Index j = 0; j < columns.cols(); ++j) columns.col(j) = found[j + 1].cast<float>();
  return columns;
}

void PriorCovariates::caution_about_gaps(Findings& findings) const {
  for (const std::string& name : names_) {
    std::vector<double> lowest;
    std::vector<double> highest;
    for (const Indices& members : members_of_groups(study_)) {
      const VectorD values = covariate_values(study_, name, members);
      lowest.push_back(values.minCoeff());
      highest.push_back(values.maxCoeff());
    }
    std::ptrdiff_t apart = 0;
    for (const double low : lowest) {
      apart += std::ranges::count_if(highest, [&](double high) { return high < low; });
    }
    if (apart == 0) continue;
    findings.cautions.push_back(fmt::format(
        "Some groups do not overlap in {2} (pairs: {0} of {1}). There {2} takes the "
        "credit for most of their difference, so a large p does not show that they are alike.",
        apart, lowest.size() * (lowest.size() - 1) / 2, name));
  }
}

}  // namespace morphvq
