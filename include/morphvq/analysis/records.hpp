#pragma once
#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "morphvq/io/store.hpp"
#include "morphvq/mesh/triangle_mesh.hpp"

// The records of analysis.h5, as docs/outputs.md describes them. Every later version must open what
// an earlier one stored: add datasets freely, but raise the version before changing a meaning.
namespace morphvq {

inline constexpr int analysis_format_version = 1;
inline constexpr std::array variable_kinds{"conformal", "area", "combined", "dense",
                                           "pseudolandmarks"};

/// Which input an analysis was made from.
struct InputRecord {
  std::vector<std::string> names;
  std::vector<std::string> checksums;

  bool operator==(const InputRecord&) const = default;
  static void fields(auto& self, auto&& visit) {
    visit("names", self.names);
    visit("checksums", self.checksums);
  }
};

/// common = (file − centre) / scale · pose, for points as rows.
struct Frame {
  Point centre = Point::Zero();
  double scale = 1;
  Eigen::Matrix3d pose = Eigen::Matrix3d::Identity();

  [[nodiscard]] Point to_common(const Point& point) const {
    return (point - centre) / scale * pose;
  }
  [[nodiscard]] Point to_file(const Point& point) const {
    return scale * point * pose.transpose() + centre;
  }
  static void fields(auto& self, auto&& visit) {
    visit("centre", self.centre);
    visit("scale", self.scale);
    visit("pose", self.pose);
  }
};

/// A specimen's row of specimens.csv.
struct SpecimenSummary {
  bool flagged = false;
  bool mirrored = false;
  double area = 0;
  std::vector<std::string> notes;
  /// How badly it fits its most similar others: 1 is usual, and above 2 it is flagged.
  double misfit = 1;
  bool partial = false;  ///< It lacks a part that the others have, be it too small for a flag.

  static void fields(auto& self, auto&& visit) {
    visit("flagged", self.flagged);
    visit("mirrored", self.mirrored);
    visit("area", self.area);
    visit("notes", self.notes);
    visit("misfit", self.misfit);
    visit("partial", self.partial);
  }
};

/// What carries points between one specimen's file and the limit shape.
struct SpecimenSurface {
  TriangleMesh original;  ///< The file's mesh as repair left it, unmoved.
  Frame frame;
  TriangleMesh mesh;  ///< Remeshed, in the common frame.
  Matrix embedding;   ///< A row for each vertex of `mesh`.

  static void fields(auto& self, auto&& visit) {
    visit("original", self.original);
    visit("frame", self.frame);
    visit("mesh", self.mesh);
    visit("embedding", self.embedding);
  }
};

struct SpecimenVariables {
  Matrix latent_basis;
  Matrix area_difference;
  Matrix conformal_difference;
  Matrix dense_points;     ///< In the common frame.
  Matrix pseudolandmarks;  ///< In the common frame.

  static void fields(auto& self, auto&& visit) {
    visit("latent_basis", self.latent_basis);
    visit("area_difference", self.area_difference);
    visit("conformal_difference", self.conformal_difference);
    visit("dense_points", self.dense_points);
    visit("pseudolandmarks", self.pseudolandmarks);
  }
};

/// The functional maps between a specimen and its partners of higher number, one flattened map a
/// row.
struct SpecimenMaps {
  Indices partners;
  Matrix to_partner;
  Matrix from_partner;

  static void fields(auto& self, auto&& visit) {
    visit("partners", self.partners);
    visit("to_partner", self.to_partner);
    visit("from_partner", self.from_partner);
  }
};

/// The bijective coverage of a sample of the maps, one entry a pair, as the mean of its directions.
struct MapCoverage {
  Indices first;
  Indices second;
  std::vector<double> before;  ///< Consistent ZoomOut.
  std::vector<double> after;

  static void fields(auto& self, auto&& visit) {
    visit("first", self.first);
    visit("second", self.second);
    visit("before", self.before);
    visit("after", self.after);
  }
};

/// "specimens/7/part"
[[nodiscard]] std::string specimen_path(int specimen, const char* part);

[[nodiscard]] std::filesystem::path analysis_file(const std::filesystem::path& run);

/// Throws InputError if the folder holds no finished run, or one of a later format.
[[nodiscard]] Store open_analysis(const std::filesystem::path& run);

}  // namespace morphvq
