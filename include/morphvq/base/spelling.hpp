#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

/// " Did you mean NAME?" for the known name that `written` most likely stands for, or "" if none
/// is close. Close is a slip in at most a third of the letters, or one name within the other.
/// Letter case is ignored, and of equally likely names the first wins.
[[nodiscard]] std::string did_you_mean(std::string_view written,
                                       const std::vector<std::string>& known);

}  // namespace morphvq
