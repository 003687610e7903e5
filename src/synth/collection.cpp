#include <fmt/core.h>

#include <charconv>
#include <vector>

#include "morphvq/base/error.hpp"
#include "morphvq/io/atomic_file.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/synth/synth.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;

/// Its presence tells an earlier collection from a user's files of the same names.
constexpr std::string_view collection_marker = ".morphvq-synth";

/// What the tables need of a bone.
struct BoneEntry {
  LandmarkSet landmarks;
  std::string group;
  bool left = false;
  double scale = 1;
  double lost = 0;

  static void fields(auto& self, auto&& visit) {
    visit("landmarks", self.landmarks);
    visit("group", self.group);
    visit("left", self.left);
    visit("scale", self.scale);
    visit("lost", self.lost);
  }
};

/// Whatever a new collection would replace or be mixed with.
std::vector<fs::path> files_in_the_way(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const char* table : {"groups.csv", "landmarks.csv"}) {
    if (fs::exists(folder / table)) files.push_back(folder / table);
  }
  if (!fs::exists(folder / "meshes")) return files;
  for (const fs::path& file : fs::directory_iterator(folder / "meshes")) {
    if (is_mesh_file(file) && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  return files;
}

bool has_synthetic_name(const fs::path& file) {
  const std::string name = file.filename().string();
  int number = 1;
  std::from_chars(&name[name.find('_') + 1], name.data() + name.size(), number);
  return !is_mesh_file(file) || (number > 0 && name == synthetic_name(number - 1) + ".ply");
}

/// Clears away an earlier collection. Returns what stands against writing here, if anything.
std::string prepare_folder(const fs::path& folder) {
  try {
    const bool was_ours = fs::exists(folder / collection_marker);
    const std::vector<fs::path> files = files_in_the_way(folder);
    for (const fs::path& file : files) {
      if (was_ours && has_synthetic_name(file)) continue;
      return fmt::format(
          "{}: this file is not from `morphvq synth`. Choose another output folder. No files were "
          "changed.",
          file.string());
    }
    fs::create_directories(folder / "meshes");
    for (const fs::path& file : files) fs::remove(file);
    write_text(folder / collection_marker, "`morphvq synth` may replace the collection here.\n");
    return {};
  } catch (const std::system_error& error) {
    return fmt::format("{}: cannot be written to ({}). Choose another output folder.",
                       folder.string(), error.code().message());
  }
}

/// Bone i is entry i / P of rank i % P.
void write_tables(const std::vector<std::vector<BoneEntry>>& by_rank, const SynthSettings& settings,
                  const fs::path& folder) {
  const bool some_break = settings.family == "chipped";
  std::vector<std::string> header{"specimen", "group", "side", "scale"};
  if (some_break) header.emplace_back("lost");
  CsvWriter groups(header);
  std::vector<LandmarkSet> landmarks;
  for (int i = 0; i < settings.count; ++i) {
    const BoneEntry& bone = by_rank[i % by_rank.size()][i / by_rank.size()];
    groups.text(bone.landmarks.specimen).text(bone.group).text(bone.left ? "L" : "R");
    groups.number(bone.scale);
    if (some_break) groups.number(bone.lost);
    groups.end_row();
    landmarks.push_back(bone.landmarks);
  }
  write_landmarks(folder / "landmarks.csv", landmarks);
  groups.save(folder / "groups.csv");
}

}  // namespace

void write_synthetic_collection(const Communicator& comm, const SynthSettings& settings,
                                const std::filesystem::path& folder) {
  settings.check();
  const std::string obstacle = comm.broadcast(comm.is_root() ? prepare_folder(folder) : "");
  if (!obstacle.empty()) throw SharedInputError(obstacle);

  std::vector<BoneEntry> mine((settings.count - comm.rank() + comm.size() - 1) / comm.size());
  parallel_for(mine.size(), [&](int i) {
    const SyntheticBone bone = synthetic_bone(settings, comm.rank() + i * comm.size());
    write_ply(folder / "meshes" / (bone.name + ".ply"), bone.mesh);
    mine[i] = {bone.landmarks, bone.group, bone.left, bone.scale, bone.lost};
  });
  const auto by_rank = comm.gather_all(mine);
  if (comm.is_root()) write_tables(by_rank, settings, folder);
  comm.barrier();
}

}  // namespace morphvq
