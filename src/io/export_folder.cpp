#include "morphvq/io/export_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "morphvq/base/error.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "text.hpp"

namespace morphvq {
namespace {

/// The one printable character that no file name holds, so that no entry can name another folder.
constexpr char export_list_separator = '/';

std::set<std::string> announced_earlier(const std::filesystem::path& list) {
  std::set<std::string> names;
  if (!std::filesystem::exists(list)) return names;
  std::istringstream text(read_bytes(list));
  for (std::string name; std::getline(text, name, export_list_separator);) names.insert(name);
  return names;
}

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

void announce_exports(const std::filesystem::path& folder, const std::vector<std::string>& names) {
  const std::filesystem::path list = folder / ".morphvq-exports";
  std::set<std::string> outdated = announced_earlier(list);
  for (const std::string& name : names) {
    if (outdated.erase(name) == 0 && std::filesystem::exists(folder / name)) {
      throw InputError(fmt::format(
          "{} is in the way, and morphvq did not write it. Move it, or choose another folder with "
          "-o.",
          (folder / name).string()));
    }
  }
  for (const std::string& name : outdated) {
    if (std::filesystem::is_regular_file(folder / name)) std::filesystem::remove(folder / name);
  }
  write_text(list, fmt::to_string(fmt::join(names, std::string(1, export_list_separator))));
}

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
