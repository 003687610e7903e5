#include "morphvq/io/specimen_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "folded_text.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

/// Spreadsheets drop them from a name that is a number.
std::string_view without_leading_zeros(std::string_view name) {
  if (!std::all_of(name.begin(), name.end(), is_digit)) return name;
  while (name.size() > 1 && name.front() == '0') name.remove_prefix(1);
  return name;
}

/// A quick test that rules out nearly all names before any is folded.
bool same_digits(std::string_view a, std::string_view b) {
  const auto* in_b = b.begin();
  for (const char c : a) {
    if (!is_digit(c)) continue;
    in_b = std::find_if(in_b, b.end(), is_digit);
    if (in_b == b.end() || *in_b++ != c) return false;
  }
  return std::none_of(in_b, b.end(), is_digit);
}

}  // namespace

std::optional<int> find_specimen(const std::vector<std::string>& names, std::string_view written) {
  const std::string_view stem =
      is_mesh_file(written) ? written.substr(0, written.rfind('.')) : written;
  for (const std::string_view wanted : {written, stem}) {
    const auto exact = std::find(names.begin(), names.end(), wanted);
    if (exact != names.end()) return static_cast<int>(exact - names.begin());
  }
  const std::string folded_written = folded_text(written);
  const std::string folded_stem = folded_text(stem);
  const auto is_alike = [&](std::string_view name) {
    if (without_leading_zeros(name) == written) return true;
    if (!same_digits(name, written)) return false;
    const std::string folded = folded_text(name);
    return folded == folded_written || folded == folded_stem;
  };
  std::optional<int> alike;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (!is_alike(names[i])) continue;
    if (alike) return std::nullopt;
    alike = i;
  }
  return alike;
}

std::optional<int> specimen_of_row(const std::vector<std::string>& names,
                                   const std::vector<std::string>& others,
                                   const std::vector<std::string>& rows, std::size_t row) {
  const std::optional<int> found = find_specimen(names, rows[row]);
  if (!found || names[*found] == rows[row]) return found;
  const bool is_anothers =
      std::ranges::count(others, rows[row]) > 0 && std::ranges::count(rows, names[*found]) > 0;
  return is_anothers ? std::nullopt : found;
}

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::ptrdiff_t most_named = 5;
  const std::ptrdiff_t count = std::ssize(names);
  if (count < 2) return count == 0 ? "" : names.front();
  const std::ptrdiff_t listed = std::min(count - 1, most_named);
  return fmt::format("{} and {}", fmt::join(names.begin(), names.begin() + listed, ", "),
                     listed == count - 1 ? names.back() : fmt::format("{} more", count - listed));
}

}  // namespace morphvq
