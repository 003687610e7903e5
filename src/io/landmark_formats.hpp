#pragma once
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "morphvq/base/error.hpp"
#include "morphvq/io/landmarks.hpp"

namespace morphvq {

struct ListedPoint {
  std::string label{};
  std::optional<Point> position{};  ///< Nothing for a missing point.
  bool is_semilandmark = false;
};

/// One specimen's points as one file lists them.
struct PointList {
  std::vector<std::string> names{};
  std::string origin{};
  std::vector<ListedPoint> points{};
  double millimetres_per_unit = 1;
  /// Whether each point has a row with its specimen and label, so that order means nothing.
  bool is_keyed = false;

  void turn_from_ras();
};

/// The file is something else, which in a folder is no fault.
class NotLandmarks : public InputError {
 public:
  explicit NotLandmarks(const std::filesystem::path& file);
};

/// A line with content, without the blanks at its ends.
struct NumberedLine {
  int number = 0;
  std::string_view text;

  [[nodiscard]] std::vector<std::string> words() const;
};

/// A landmark file's text, and what all its formats read alike. Throws InputError.
class LandmarkText {
 public:
  LandmarkText(std::filesystem::path file, std::string_view text);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::vector<NumberedLine> lines() const;

  /// Three numbers; nothing if any is missing.
  [[nodiscard]] std::optional<Point> point(int line, std::span<const std::string> words) const;
  /// A whole number from 0 to `most`.
  [[nodiscard]] int count(int line, std::string_view word, int most) const;
  /// Throws unless a file has as many of `what` as it declares.
  void expect_count(int line, std::string_view what, std::size_t declared, std::size_t found) const;
  [[nodiscard]] double millimetres_in(int line, std::string_view unit) const;

  /// "file, line 7", or the file alone for line 0.
  [[nodiscard]] std::string place(int line) const;
  [[noreturn]] void fail(int line, std::string_view problem) const;

 private:
  std::filesystem::path file_;
  std::string_view text_;
};

// Each parser gives only the names that stand in the text.
using PointLists = std::vector<PointList>;
[[nodiscard]] PointLists parse_fcsv(const LandmarkText& source);
[[nodiscard]] PointLists parse_markups(const LandmarkText& source);
[[nodiscard]] PointLists parse_tps(const LandmarkText& source);
[[nodiscard]] PointLists parse_nts(const LandmarkText& source);
[[nodiscard]] PointLists parse_morphologika(const LandmarkText& source);
[[nodiscard]] PointLists parse_idav_points(const LandmarkText& source);
[[nodiscard]] PointLists parse_picked_points(const LandmarkText& source);
[[nodiscard]] PointLists parse_avizo(const LandmarkText& source);
[[nodiscard]] PointLists parse_landmark_table(const LandmarkText& source);

/// Parses text in the format that the file's name implies; the file is not opened. Every list has
/// a name, an origin and a placed point. Throws InputError.
[[nodiscard]] PointLists parse_landmarks(const std::filesystem::path& file, std::string_view text);

/// Settles which points correspond. Throws InputError.
[[nodiscard]] LandmarkCollection match_labels(const PointLists& lists);

/// Whether all labels are one prefix and a number, as Slicer makes them: F-1, F-2 and so on.
[[nodiscard]] bool has_generated_labels(const PointList& list);
/// The label without the digits at its end.
[[nodiscard]] std::string_view label_prefix(std::string_view label);

}  // namespace morphvq
