#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "morphvq/align/handedness.hpp"
#include "morphvq/io/groups.hpp"
#include "morphvq/io/landmarks.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/parallel/progress.hpp"

namespace morphvq {

inline constexpr int min_specimens = 3;

/// What the user overrules after looking at a first report.
struct Corrections {
  std::vector<std::string> excluded;
  std::vector<std::filesystem::path> guides;
};

struct BorrowedNetwork;

/// The specimens of a run, at first sorted by name. Every rank has all of it.
struct Collection {
  std::vector<std::string> names;
  std::vector<std::string> files;
  std::vector<std::string> checksums;  ///< Of each mesh as read.
  std::vector<Side> sides;
  std::vector<std::optional<double>> millimetres_per_unit;
  /// Points that correspond. The first set is the reference, and the others' specimens follow it.
  std::vector<LandmarkSet> guides;
  std::vector<std::string> excluded_files;
  /// An earlier run's, to take the place of training; or none.
  std::shared_ptr<const BorrowedNetwork> network;
  /// What the user should know of how the groups table joined the meshes.
  std::vector<std::string> remarks;

  [[nodiscard]] int size() const { return static_cast<int>(names.size()); }
  /// The position of a name that it has.
  [[nodiscard]] int find(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> excluded_names() const;
  /// These specimens in this order, with the guides that are left among them.
  [[nodiscard]] Collection select(const Indices& shapes) const;
};

/// The specimen that a row of a table describes, if any.
using RowOwner = std::function<std::optional<int>(std::size_t row)>;

/// Takes sides and scales from the table, adds to the remarks, and returns what is wrong.
[[nodiscard]] std::vector<std::string> join_groups(const Groups& groups,
                                                   const RowOwner& owner_of_row,
                                                   Collection& collection);

/// Finds the meshes and joins the groups table to them, but opens no mesh and so leaves the
/// checksums out. Sets `problems` to what is wrong. Collective.
[[nodiscard]] Collection list_collection(const Communicator& comm,
                                         const std::vector<std::filesystem::path>& inputs,
                                         const std::optional<std::filesystem::path>& groups,
                                         std::vector<std::string>& problems,
                                         const std::vector<std::string>& excluded = {});

/// Reads and checks every file, each mesh on its owner. Throws SharedInputError with all problems.
[[nodiscard]] Collection check_collection(const Communicator& comm,
                                          const std::vector<std::filesystem::path>& inputs,
                                          const std::optional<std::filesystem::path>& groups,
                                          const Corrections& corrections, const Progress& progress,
                                          int fewest = min_specimens);

/// 32 hexadecimal digits that change with the bytes.
[[nodiscard]] std::string checksum(std::string_view bytes);

}  // namespace morphvq
