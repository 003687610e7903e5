#pragma once
#include <optional>

#include "morphvq/stats/anova.hpp"
#include "morphvq/study/study.hpp"

namespace morphvq {

using ModelTerms = std::vector<ModelTerm>;

/// Whether a variable of the model is a number rather than a factor.
[[nodiscard]] bool is_covariate(const Study& study, const std::string& variable);

/// For specimens that have a value.
[[nodiscard]] VectorD covariate_values(const Study& study, const std::string& variable,
                                       const Indices& specimens);

/// Those of the specimens that have a value for every variable of the terms.
[[nodiscard]] Indices complete_cases(const Study& study, const ModelTerms& terms,
                                     Indices specimens);

/// The first factor that is nested in the term, whose levels are therefore its replicates.
[[nodiscard]] std::optional<int> nested_term(const Study& study, const ModelTerms& terms, int term);

/// The levels of all the terms of Study::model together; a covariate has one.
[[nodiscard]] int count_model_columns(const Study& study);

/// For complete cases.
[[nodiscard]] AnovaModel model_columns(const Study& study, const ModelTerms& terms,
                                       const Indices& specimens);

/// (specimens, 1)
[[nodiscard]] MatrixD log_centroid_sizes(const Study& study, const Indices& specimens);

}  // namespace morphvq
