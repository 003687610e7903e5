#pragma once
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/io/store.hpp"
#include "morphvq/parallel/communicator.hpp"
#include "morphvq/parallel/progress.hpp"

// A Store that all ranks write or read together, over HDF5's serial library.
namespace morphvq {

/// This rank's rows of a matrix of which every row is on one rank.
struct SpreadMatrix {
  std::string name;
  Indices numbers;  ///< Of these rows in the whole.
  MatrixD rows;
};

struct JointContents {
  /// Called on every rank, so it may communicate. Only what the root writes is kept.
  std::function<void(const DatasetSink&)> common;
  /// Every rank lists the same ones.
  std::vector<SpreadMatrix> spread;
  int shape_count = 0;
  /// Called twice for each shape, on any thread of its owner, and must write the same both times.
  std::function<void(int shape, const DatasetSink&)> of_shape;
};

/// The root learns the size of each shape's large datasets and sets room aside for them. Once it
/// has closed the file, every rank puts its own bytes there. The file does not depend on the number
/// of ranks, and appears whole or not at all. Collective.
void write_joint_store(const Communicator& comm, const std::filesystem::path& file,
                       const JointContents& contents, const Progress& progress);

/// The rows of a matrix that go with this rank's shapes. Throws InputError as Store::read() does.
/// Collective.
[[nodiscard]] MatrixD read_owned_rows(const Communicator& comm, const Store& store,
                                      const std::string& name);

}  // namespace morphvq
