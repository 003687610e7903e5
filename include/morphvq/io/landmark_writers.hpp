#pragma once
#include <filesystem>
#include <vector>

#include "morphvq/io/landmarks.hpp"

// Landmarks for other programs. Each file is written atomically, with coordinates that read back
// exactly. A coordinate that is not finite throws std::domain_error.

namespace morphvq {

/// A point list for 3D Slicer, to be named SPECIMEN.mrk.json. It is tagged LPS and millimetres,
/// which is how Slicer takes a mesh without a tag.
void write_markups(const std::filesystem::path& file, const LandmarkSet& set);

/// For geomorph and MorphoJ, which need the same number of points in all sets: anything else
/// throws std::invalid_argument. What would mislead them in a name is written as in a URL, such as
/// %3D for an equals sign.
void write_tps(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets);

/// `specimen,x1,y1,z1,x2,…`, on the same terms as write_tps().
void write_wide_csv(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets);

// The parts of those two files, for writers that do not hold all the sets.
[[nodiscard]] std::string tps_record(const LandmarkSet& set);
[[nodiscard]] std::string wide_csv_header(Index points);
[[nodiscard]] std::string wide_csv_row(const LandmarkSet& set);

}  // namespace morphvq
