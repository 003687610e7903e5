#pragma once
#include <filesystem>
#include <string>
#include <vector>

namespace morphvq {

/// Readies `folder` for the files `names`, and removes the others that an earlier call announced
/// there. A hidden list in the folder tells those from the user's own, which are never touched: one
/// that stands in the way is an InputError, and then nothing has changed.
void announce_exports(const std::filesystem::path& folder, const std::vector<std::string>& names);

/// The texts as stems of file names that are short, harmless in a shell, and different even where
/// the case of Latin letters does not count. Letters of any script, digits and hyphens stay.
[[nodiscard]] std::vector<std::string> safe_file_stems(const std::vector<std::string>& texts);

}  // namespace morphvq
