#include "morphvq/io/specimen_names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "morphvq/io/mesh_reader.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

/// Without letter case, and with accents in one form: macOS keeps them apart from their letters in
/// file names, and keyboards do not.
std::string folded_name(std::string_view name) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name),
                   &folded, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner(folded, std::free);
  return length < 0 ? lower_case(name) : std::string(folded, folded + length);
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
  const std::string folded_written = folded_name(written);
  const std::string folded_stem = folded_name(stem);
  std::optional<int> alike;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (!same_digits(names[i], written)) continue;
    const std::string folded = folded_name(names[i]);
    if (folded != folded_written && folded != folded_stem) continue;
    if (alike) return std::nullopt;
    alike = i;
  }
  return alike;
}

}  // namespace morphvq
