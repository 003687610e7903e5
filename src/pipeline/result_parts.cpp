#include "morphvq/pipeline/result_parts.hpp"

#include <algorithm>
#include <fstream>

#include "morphvq/io/atomic_file.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// Relative to the folder, sorted, and each followed by a zero byte, which no name holds.
std::string list_of_files(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(names.begin(), names.end());
  std::string list;
  for (const std::string& name : names) list += name + '\0';
  return list;
}

bool is_same_file_as_any(const fs::path& file, const std::vector<fs::path>& others) {
  std::error_code absent;
  return std::ranges::any_of(
      others, [&](const fs::path& other) { return fs::equivalent(file, other, absent); });
}

}  // namespace

fs::path ResultParts::aside(const std::string& part) const { return folder_ / ".new" / part; }

fs::path ResultParts::list_file(const std::string& part) const {
  return folder_ / ".written" / part;
}

void ResultParts::discard(const std::string& part) const { fs::remove_all(aside(part)); }

std::vector<fs::path> ResultParts::listed(const std::string& part) const {
  std::vector<fs::path> names;
  std::ifstream list(list_file(part), std::ios::binary);
  for (std::string text; std::getline(list, text, '\0');) {
    const fs::path name = fs::path(text).lexically_normal();
    if (name.has_filename() && name.is_relative() && *name.begin() != "..") names.push_back(name);
  }
  return names;
}

bool ResultParts::is_in_place(const std::string& part) const {
  return fs::exists(list_file(part)) &&
         std::ranges::all_of(listed(part),
                             [&](const fs::path& name) { return fs::exists(folder_ / name); });
}

void ResultParts::withdraw(const fs::path& name) const {
  fs::remove(folder_ / name);
  std::error_code not_empty;
  for (fs::path above = name.parent_path(); !above.empty(); above = above.parent_path()) {
    if (fs::is_symlink(folder_ / above) || !fs::remove(folder_ / above, not_empty)) break;
  }
}

void ResultParts::publish(const std::vector<std::string>& parts,
                          const std::vector<fs::path>& spared) const {
  // Whatever needs room on the disk comes before the first removal.
  const auto next_list = [&](const std::string& part) { return list_file(part + ".next"); };
  for (const std::string& part : parts) write_text(next_list(part), list_of_files(aside(part)));
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    for (const fs::path& name : listed(*part)) {
      if (!is_same_file_as_any(folder_ / name, spared)) withdraw(name);
    }
    fs::rename(next_list(*part), list_file(*part));
  }
  for (const std::string& part : parts) {
    for (const fs::path& name : listed(part)) {
      if (is_same_file_as_any(folder_ / name, spared)) continue;
      fs::create_directories((folder_ / name).parent_path());
      fs::rename(aside(part) / name, folder_ / name);
    }
    fs::remove_all(aside(part));
  }
  std::error_code not_empty;
  fs::remove(folder_ / ".new", not_empty);
}

}  // namespace morphvq
