#include "morphvq/pipeline/result_parts.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <set>

#include "morphvq/analysis/records.hpp"
#include "morphvq/base/error.hpp"
#include "morphvq/io/atomic_file.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// Relative to the folder.
std::set<fs::path> files_under(const fs::path& folder) {
  std::set<fs::path> names;
  if (!fs::exists(folder)) return names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder));
  }
  return names;
}

/// Each is followed by a zero byte, which no name holds.
std::string as_list(const std::set<fs::path>& names) {
  std::string list;
  for (const fs::path& name : names) list += name.string() + '\0';
  return list;
}

/// Knows files under any of their names.
class SameFiles {
 public:
  explicit SameFiles(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) identities_.insert(identity_of(file));
    identities_.erase(std::nullopt);
  }

  [[nodiscard]] bool contains(const fs::path& file) const {
    return identities_.contains(identity_of(file));
  }

 private:
  using Identity = std::optional<std::pair<dev_t, ino_t>>;

  static Identity identity_of(const fs::path& file) {
    struct stat status {};
    if (::stat(file.c_str(), &status) != 0) return std::nullopt;
    return std::pair(status.st_dev, status.st_ino);
  }

  std::set<Identity> identities_;
};

/// A subfolder may be the user's link to another file system.
void move_into_place(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (!error) return;
  if (error != std::errc::cross_device_link) fail_to_write(to, error.value());
  write_atomically(to, [&](const fs::path& aside) {
    fs::copy_file(from, aside, fs::copy_options::overwrite_existing);
  });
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

void ResultParts::refuse_files_in_the_way(const std::string& part,
                                          const std::vector<fs::path>& spared) const {
  // A run that was copied without its hidden files is still a run.
  if (!fs::exists(list_file(part)) && fs::exists(analysis_file(folder_))) return;
  const SameFiles inputs(spared);
  std::set<fs::path> added = files_under(aside(part));
  for (const fs::path& name : listed(part)) added.erase(name);
  for (const fs::path& name : added) {
    if (!fs::exists(folder_ / name) || inputs.contains(folder_ / name)) continue;
    throw InputError(
        fmt::format("{} is in the way of a result, and morphvq did not write it. Move it and "
                    "repeat the command. No results were changed.",
                    (folder_ / name).string()));
  }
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
  for (const std::string& part : parts) refuse_files_in_the_way(part, spared);
  const SameFiles inputs(spared);
  // Whatever needs room on the disk comes before the first removal.
  const auto next_list = [&](const std::string& part) { return list_file(part + ".next"); };
  for (const std::string& part : parts)
    write_text(next_list(part), as_list(files_under(aside(part))));
  for (const std::string& part : parts) {
    for (const fs::path& name : listed(part)) {
      if (!inputs.contains(folder_ / name)) withdraw(name);
    }
    fs::rename(next_list(part), list_file(part));
  }
  for (const std::string& part : parts) {
    for (const fs::path& name : listed(part)) {
      if (inputs.contains(folder_ / name)) continue;
      fs::create_directories((folder_ / name).parent_path());
      move_into_place(aside(part) / name, folder_ / name);
    }
    fs::remove_all(aside(part));
  }
  std::error_code not_empty;
  fs::remove(folder_ / ".new", not_empty);
}

}  // namespace morphvq
