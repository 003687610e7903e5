#include "morphvq/io/mesh_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "mesh_formats.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// Passing over these would silently drop a specimen.
bool is_foreign_mesh(const fs::path& file) {
  constexpr std::array extensions{".vtu", ".surf", ".wrl",  ".x3d", ".dae",
                                  ".fbx", ".glb",  ".gltf", ".3ds", ".3mf"};
  const std::string extension = lower_case_extension(file);
  if (extension == ".gz") return is_mesh_file(file.stem());
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

std::vector<fs::path> meshes_in_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    std::error_code unreadable;  // Left for read_mesh() to report.
    if (file.filename().string().starts_with('.') || entry.is_directory(unreadable)) continue;
    if (is_mesh_file(file) || is_foreign_mesh(file)) files.push_back(file);
  }
  // A specimen that was converted, and left beside its original, is there already.
  std::set<fs::path> readable;
  for (const fs::path& file : files) {
    if (is_mesh_file(file)) readable.insert(file.stem());
  }
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path unpacked = lower_case_extension(file) == ".gz" ? file.stem() : file;
    return !is_mesh_file(file) && readable.contains(unpacked.stem());
  });
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<fs::path> expand_input(const fs::path& input, std::vector<std::string>& problems) {
  try {
    if (!fs::exists(input)) {
      problems.push_back(input.string() + ": no such file or folder. Check the path.");
      return {};
    }
    if (!fs::is_directory(input)) return {input};
    std::vector<fs::path> files = meshes_in_folder(input);
    if (files.empty()) {
      problems.push_back(
          fmt::format("{}: the folder holds no {} file. Subfolders are not searched: name the "
                      "folder that holds the meshes.",
                      input.string(), readable_formats));
    }
    return files;
  } catch (const fs::filesystem_error& error) {
    problems.push_back(fmt::format("{}: cannot be read ({}). Check its permissions.",
                                   input.string(), error.code().message()));
    return {};
  }
}

}  // namespace

MeshFiles find_meshes(const std::vector<std::filesystem::path>& inputs) {
  MeshFiles found;
  std::map<std::string, std::vector<std::string>> files_by_specimen;
  for (const fs::path& input : inputs) {
    for (const fs::path& file : expand_input(input, found.problems)) {
      if (is_mesh_file(file)) {
        files_by_specimen[file.stem().string()].push_back(file.string());
      } else {
        found.problems.push_back(file.string() + ": " + MeshFault::unknown_format().what());
      }
    }
  }
  for (const auto& [specimen, files] : files_by_specimen) {
    found.files.insert(found.files.end(), files.begin(), files.end());
    if (files.size() == 1) continue;
    found.problems.push_back(
        fmt::format("{}: {} specimens have the same name, \"{}\". Rename or leave out all but one.",
                    fmt::join(files, " and "), files.size(), specimen));
  }
  if (found.files.size() > max_specimens) {
    found.problems.push_back(
        fmt::format("{} meshes are over the limit of {} specimens. Name fewer files or folders.",
                    found.files.size(), max_specimens));
    found.files.clear();
  }
  return found;
}

}  // namespace morphvq
