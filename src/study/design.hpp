#pragma once
#include "morphvq/study/study.hpp"

namespace morphvq {

/// The model's name for the logarithm of centroid size, unless the table has such a column.
inline const std::string size_variable = "size";

/// From the study's names and summaries and the user's table, decides who is studied, in which
/// groups and by which model. Throws InputError.
void design_study(const StudyRequest& request, const std::vector<std::string>& excluded,
                  Study& study, Findings& findings);

/// Whether the reference is other than that of the stored components: all that are not flagged.
[[nodiscard]] bool has_own_reference(const Study& study);

/// Whether the model holds the centroid size.
[[nodiscard]] bool models_size(const Study& study);

[[nodiscard]] double centroid_size(const Matrix& points);
/// That of a specimen's dense corresponding points.
[[nodiscard]] double size_in_file_units(const Store& analysis, int specimen);
/// From the column `scale`; 1 where that is empty or absent.
[[nodiscard]] double millimetres_per_unit(const Study& study, int specimen);
/// Why the studied specimens' centroid sizes cannot be compared, with the remedy; or nothing.
[[nodiscard]] std::string find_size_problem(const Study& study);

}  // namespace morphvq
