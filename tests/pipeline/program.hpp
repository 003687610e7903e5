#pragma once
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/io/landmarks.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"
#include "support/landmark_sets.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {

struct Outcome {
  int status = 0;
  std::string output;  ///< Standard output and error.
};

inline testing::AssertionResult ran(const Outcome& outcome) {
  return testing::AssertionResult(outcome.status == 0) << outcome.output;
}

/// The start of a shell command that runs the program in `folder`, and what goes before its name.
std::string shell_prelude(const std::filesystem::path& folder);
std::string launcher(int ranks);

/// Runs the built program in `folder`, under mpirun if there are several ranks. A hang ends in a
/// status of 124.
Outcome run_program(const std::filesystem::path& folder, const std::string& arguments,
                    int ranks = 1);

/// A folder with synthetic bones in bones/, and in small.toml settings that take a second or two.
class SmallJob : public ScratchFolder {
 public:
  explicit SmallJob(int count);

  Outcome operator()(const std::string& arguments, int ranks = 1) const {
    return run_program(path(), arguments, ranks);
  }
  /// `run` with the small settings, and any further arguments.
  Outcome analyse(const std::string& output, const std::string& more = "", int ranks = 1) const {
    return (*this)("run bones/meshes --config small.toml -o " + output + ' ' + more, ranks);
  }
};

/// Without the faces in the outer third of its reach towards its farthest vertex.
TriangleMesh with_end_broken_off(TriangleMesh mesh);

/// A table's column, in the order of its rows.
std::vector<std::string> column_of(const std::filesystem::path& file, const std::string& name);

MatrixD read_scores(const std::filesystem::path& run, const std::string& kind);

/// Has the program carry the landmarks of the first `templates` of `truth` through the run, and
/// returns the other specimens' mean error in units of √area.
double carried_error(const std::filesystem::path& run, const std::vector<LandmarkSet>& truth,
                     int templates);

}  // namespace morphvq
