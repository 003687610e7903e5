#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "morphvq/io/table.hpp"

namespace morphvq {

/// A file's text as UTF-8, without a byte order mark. Throws InputError.
[[nodiscard]] std::string read_unicode(const std::filesystem::path& file);

struct SplitText {
  /// Those with any content, and of any length. Cells have lost their quotes, padding and guard.
  std::vector<TableRow> rows;
  /// The line of a row in which a quote opens and never closes.
  std::optional<int> unclosed_quote;
};

[[nodiscard]] SplitText split_text(std::string_view text, char separator);

/// read_table() for the text that read_unicode() gave.
[[nodiscard]] Table parse_table(const std::filesystem::path& file, std::string_view text,
                                const std::vector<std::string>& required);

/// A finite number with a decimal point or a decimal comma, and nothing else.
[[nodiscard]] std::optional<double> finite_decimal(const std::string& cell);

}  // namespace morphvq
