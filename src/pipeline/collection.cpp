#include "morphvq/pipeline/collection.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "morphvq/io/groups.hpp"
#include "morphvq/io/mesh_files.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/specimen_names.hpp"
#include "morphvq/io/text.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/parallel/threads.hpp"
#include "morphvq/pipeline/guides.hpp"

namespace morphvq {
namespace {

std::string checksum_of(const auto& array) {
  return checksum(
      {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(*array.data())});
}

/// Returns the mesh's checksum. Throws InputError, naming the file, if it holds no usable surface.
std::string check_mesh(const std::string& file) {
  const TriangleMesh mesh = read_mesh_in_lps(file);
  try {
    static_cast<void>(repair(mesh));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  }
  return checksum(checksum_of(mesh.vertices) + checksum_of(mesh.faces));
}

std::optional<Side> parse_side(std::string_view written) {
  const std::string word = lower_case(written);
  if (word == "l" || word == "left") return Side::left;
  if (word == "r" || word == "right") return Side::right;
  if (word.empty() || word == "?" || word == "unknown") return Side::unknown;
  return std::nullopt;
}

std::vector<std::string> stems_of(const std::vector<std::string>& files) {
  std::vector<std::string> stems(files.size());
  std::ranges::transform(files, stems.begin(), [](const std::string& file) {
    return std::filesystem::path(file).stem();
  });
  return stems;
}

/// An excluded file is never read, so it may be the one that cannot be.
void take_out_excluded(const std::vector<std::string>& wanted, Collection& collection,
                       std::vector<std::string>& problems) {
  const std::vector<std::string> names = stems_of(collection.files);
  std::vector<bool> is_excluded(names.size(), false);
  for (const std::string& name : wanted) {
    if (const auto shape = find_specimen(names, std::filesystem::path(name).filename().string())) {
      is_excluded[*shape] = true;
    } else {
      problems.push_back(fmt::format(
          "--exclude names {}, which is not among the meshes. Write it as specimens.csv does.",
          name));
    }
  }
  const std::vector<std::string> files = std::exchange(collection.files, {});
  for (std::size_t shape = 0; shape < files.size(); ++shape) {
    (is_excluded[shape] ? collection.excluded_files : collection.files).push_back(files[shape]);
  }
}

}  // namespace

int Collection::find(const std::string& name) const {
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

std::vector<std::string> Collection::excluded_names() const { return stems_of(excluded_files); }

Collection Collection::select(const Indices& shapes) const {
  Collection part;
  for (const int shape : shapes) {
    part.names.push_back(names[shape]);
    part.files.push_back(files[shape]);
    part.checksums.push_back(checksums[shape]);
    part.sides.push_back(sides[shape]);
    part.millimetres_per_unit.push_back(millimetres_per_unit[shape]);
  }
  part.excluded_files = excluded_files;
  part.network = network;
  const auto is_left = [&](const LandmarkSet& set) {
    return part.find(set.specimen) < part.size();
  };
  if (std::ranges::all_of(guides, is_left)) part.guides = guides;
  return part;
}

std::string checksum(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::vector<std::string> join_groups(const Groups& groups, const RowOwner& owner_of_row,
                                     Collection& collection) {
  const std::string file = groups.table.file.string();
  const auto value = [&](const char* column, std::size_t row) {
    return groups.columns.contains(column) ? groups.columns.at(column)[row] : std::string();
  };
  std::vector<bool> has_row(collection.size(), false);
  const std::vector<std::string> excluded = collection.excluded_names();
  std::vector<std::string> without_mesh;
  std::vector<std::string> problems;
  for (std::size_t row = 0; row < groups.specimens.size(); ++row) {
    const std::string& name = groups.specimens[row];
    const std::optional<int> shape = owner_of_row(row);
    if (!shape) {
      if (!find_specimen(excluded, name)) without_mesh.push_back(name);
      continue;
    }
    if (has_row[*shape]) {
      problems.push_back(fmt::format("{}: two rows name the specimen {}. Remove one.", file,
                                     collection.names[*shape]));
    }
    has_row[*shape] = true;
    if (const std::optional<Side> side = parse_side(value("side", row))) {
      collection.sides[*shape] = *side;
    } else {
      problems.push_back(fmt::format("{}: the side of {} is \"{}\". Write L, R or nothing.", file,
                                     name, value("side", row)));
    }
    if (const std::string scale = value("scale", row); !scale.empty()) {
      collection.millimetres_per_unit[*shape] = std::stod(scale);
    }
  }
  std::vector<std::string> without_row;
  for (int shape = 0; shape < collection.size(); ++shape) {
    if (!has_row[shape]) without_row.push_back(collection.names[shape]);
  }
  const auto remark_on = [&](const std::vector<std::string>& names, const std::string& what) {
    if (names.empty()) return;
    collection.remarks.push_back(fmt::format("{} ({}): {}", what, names.size(), some_names(names)));
  };
  remark_on(without_mesh, fmt::format("Rows of {} without a mesh", file));
  remark_on(without_row, "Meshes without a row in " + file);
  return problems;
}

Collection list_collection(const Communicator& comm,
                           const std::vector<std::filesystem::path>& inputs,
                           const std::optional<std::filesystem::path>& groups,
                           std::vector<std::string>& problems,
                           const std::vector<std::string>& excluded) {
  // One rank lists the folders, so that all agree on the specimens.
  const MeshFiles found = comm.is_root() ? find_meshes(inputs) : MeshFiles{};
  problems = comm.broadcast(found.problems);
  Collection collection;
  collection.files =
      comm.broadcast(std::vector<std::string>(found.files.begin(), found.files.end()));
  take_out_excluded(excluded, collection, problems);
  collection.names = stems_of(collection.files);
  collection.sides.resize(collection.size(), Side::unknown);
  collection.millimetres_per_unit.resize(collection.size());
  if (!groups) return collection;
  try {
    const Groups table = read_groups(*groups);
    const std::vector<std::string> left_out = collection.excluded_names();
    const auto owner_of_row = [&](std::size_t row) {
      return specimen_of_row(collection.names, left_out, table.specimens, row);
    };
    std::ranges::move(join_groups(table, owner_of_row, collection), std::back_inserter(problems));
  } catch (const InputError& error) {
    problems.emplace_back(error.what());
  }
  return collection;
}

Collection check_collection(const Communicator& comm,
                            const std::vector<std::filesystem::path>& inputs,
                            const std::optional<std::filesystem::path>& groups,
                            const Corrections& corrections, const Progress& progress, int fewest) {
  std::vector<std::string> problems;
  Collection collection = list_collection(comm, inputs, groups, problems, corrections.excluded);
  const int n = collection.size();
  if (n == 0 && problems.empty()) problems.emplace_back("every specimen is excluded");
  if (n > 0 && n < fewest) {
    problems.push_back(
        fmt::format("too few specimens: an analysis needs at least {}, and the input has only {}",
                    fewest, fmt::join(collection.files, " and ")));
  }

  const Indices owned = owned_shapes(comm, n);
  collection.checksums.resize(n);
  std::vector<std::string> failures(owned.size());
  parallel_for(owned.size(), progress, [&](int i) {
    try {
      collection.checksums[owned[i]] = check_mesh(collection.files[owned[i]]);
    } catch (const InputError& error) {
      failures[i] = error.what();
    }
  });
  std::erase(failures, "");
  problems.insert(problems.end(), failures.begin(), failures.end());
  throw_any_problems(comm, problems);
  share_with_all(comm, collection.checksums);
  if (!corrections.guides.empty()) {
    collection.guides = read_guides(comm, corrections.guides, collection);
  }
  return collection;
}

}  // namespace morphvq
