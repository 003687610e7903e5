#pragma once
#include <string>
#include <string_view>

namespace morphvq {

/// Without letter case in any script, and with accents in one form: macOS keeps them apart from
/// their letters in file names, and keyboards do not.
[[nodiscard]] std::string folded_text(std::string_view text);

}  // namespace morphvq
