#include "morphvq/io/file_stems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

std::string harmless_stem(std::string stem) {
  constexpr std::size_t most_bytes = 160;
  const auto continues_a_character = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  std::size_t length = std::min(stem.size(), most_bytes);
  while (length > 0 && continues_a_character(stem[length])) --length;
  stem.resize(length);
  std::ranges::replace_if(
      stem,
      [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0 && byte != '-'; },
      '_');
  return stem.empty() || stem.front() == '-' ? '_' + stem : stem;
}

}  // namespace

std::vector<std::string> safe_file_stems(const std::vector<std::string>& texts) {
  std::vector<std::string> stems;
  std::set<std::string> taken;
  for (const std::string& text : texts) {
    std::string stem = harmless_stem(text);
    while (!taken.insert(lower_case(stem)).second) stem += fmt::format("_{}", stems.size() + 1);
    stems.push_back(stem);
  }
  return stems;
}

}  // namespace morphvq
