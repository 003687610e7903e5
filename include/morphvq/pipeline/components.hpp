#pragma once
#include <vector>

#include "morphvq/analysis/own_members.hpp"

namespace morphvq {

/// The principal components of each of variable_kinds, with the scores of this rank's shapes. The
/// specimens outside the reference have no part in the means, the weights and the leading axes.
/// Collective.
[[nodiscard]] std::vector<PrincipalComponents> shape_components(const OwnMembers& members);

}  // namespace morphvq
