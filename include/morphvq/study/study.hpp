#pragma once
#include <map>
#include <string>
#include <vector>

#include "morphvq/analysis/records.hpp"
#include "morphvq/stats/pca.hpp"
#include "morphvq/study/findings.hpp"
#include "morphvq/study/request.hpp"

namespace morphvq {

/// One kind of shape variable, as all its principal components.
struct Morphospace {
  std::string kind;
  Indices specimens;  ///< Whose rows the scores are, rising: all, except for `manual`.
  PrincipalComponents components;
};

/// A finished analysis joined with what the user knows of its specimens. Tables have one entry for
/// each specimen of the analysis, and every rank has all of it.
struct Study {
  std::vector<std::string> names;
  std::vector<SpecimenSummary> summaries;
  /// The groups table by its lower-case headers; a missing value is empty.
  std::map<std::string, std::vector<std::string>> columns;
  std::vector<double> centroid_sizes;  ///< In millimetres where there is a scale.

  Indices studied;  ///< Those that enter the statistics, rising.
  Indices
      reference;  ///< Those that define the mean and the axes: `studied` unless asked otherwise.
  std::string group_by;             ///< Empty when no groups are compared.
  std::vector<std::string> groups;  ///< Those that are compared: each has two members or more.
  Indices group;                    ///< A position in `groups`, or −1.
  Indices individual;               ///< Equal for the specimens of one animal.

  std::vector<Morphospace> morphospaces;
  int permutations = 0;
  std::uint64_t seed = 0;
};

/// Says in `findings` how the table joined the specimens. Throws InputError.
[[nodiscard]] Study load_study(const Store& analysis, const StudyRequest& request,
                               Findings& findings);

}  // namespace morphvq
