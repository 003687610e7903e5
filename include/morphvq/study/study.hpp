#pragma once
#include <map>
#include <string>
#include <vector>

#include "morphvq/analysis/records.hpp"
#include "morphvq/stats/pca.hpp"
#include "morphvq/study/findings.hpp"
#include "morphvq/study/formula.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

/// One kind of shape variable, as all its principal components.
struct Morphospace {
  std::string kind;
  Indices specimens;  ///< Whose rows the scores are, rising: all, except for `manual`.
  PrincipalComponents components;

  /// The rows of those of the wanted specimens that it has.
  [[nodiscard]] Indices rows_of(const Indices& wanted) const;
};

/// A finished analysis joined with what the user knows of its specimens. Tables have one entry for
/// each specimen of the analysis, and every rank has all of it.
struct Study {
  std::vector<std::string> names;
  std::vector<SpecimenSummary> summaries;
  std::vector<std::string> same_surface;  ///< The first name among a specimen and its duplicates.
  /// The groups table by its lower-case headers; a missing value is empty.
  std::map<std::string, std::vector<std::string>> columns;
  std::vector<double> centroid_sizes;  ///< In millimetres where there is a scale.
  std::string size_problem;  ///< Why the sizes cannot be compared, and the remedy; or empty.

  Indices studied;                  ///< Those that enter the statistics, rising.
  Indices reference;                ///< Define the mean and the axes, rising; by default `studied`.
  std::string group_by;             ///< Empty when no groups are compared.
  std::vector<std::string> groups;  ///< Those that are compared: each has two members or more.
  Indices group;                    ///< A position in `groups`, or −1.
  Indices individual;               ///< Equal for the specimens of one animal.
  std::vector<ModelTerm> model;     ///< Of the analysis of variance; by default `group_by` alone.
  /// The model's variables that are numbers. The others are factors, found in `columns`.
  std::map<std::string, std::vector<std::optional<double>>> covariates;

  std::vector<Morphospace> morphospaces;
  int permutations = 0;
  std::uint64_t seed = 0;
};

/// Says in `findings` how the table joined the specimens. Throws InputError.
[[nodiscard]] Study load_study(const Store& analysis, const StudyRequest& request,
                               Findings& findings);

/// Names the studied specimens whose `side` disagrees with the run's mirroring, as it may in a
/// table that the run did not see.
void check_sides(const Study& study, Findings& findings);

/// Gives each morphospace the centre and axes of the reference specimens, where the analysis did
/// not. Distances do not change.
void use_reference_axes(Study& study);

}  // namespace morphvq
