#include "morphvq/io/landmarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "delimited_text.hpp"
#include "landmark_formats.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

/// Morphologika has no extension of its own.
PointLists parse_plain_landmarks(const LandmarkText& source) {
  const bool has_sections =
      lower_case(source.text().substr(0, 4096)).find("[individuals]") != std::string::npos;
  return has_sections ? parse_morphologika(source) : parse_landmark_table(source);
}

struct LandmarkFormat {
  std::string_view extension;
  PointLists (*parse)(const LandmarkText&);
};

constexpr std::array<LandmarkFormat, 14> landmark_formats{{{".mrk.json", parse_markups},
                                                           {".json", parse_markups},
                                                           {".fcsv", parse_fcsv},
                                                           {".tps", parse_tps},
                                                           {".nts", parse_nts},
                                                           {".dta", parse_nts},
                                                           {".pts", parse_idav_points},
                                                           {".pp", parse_picked_points},
                                                           {".landmarkascii", parse_avizo},
                                                           {".am", parse_avizo},
                                                           {".csv", parse_plain_landmarks},
                                                           {".tsv", parse_plain_landmarks},
                                                           {".txt", parse_plain_landmarks},
                                                           {".particles", parse_plain_landmarks}}};

std::optional<LandmarkFormat> landmark_format_of(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  for (const LandmarkFormat& format : landmark_formats) {
    if (name.ends_with(format.extension)) return format;
  }
  return std::nullopt;
}

/// Drops the points that IDAV's code marks as missing, which has spread to other formats.
void check_listed_points(PointList& list) {
  constexpr double missing_code = 9999;
  constexpr double farthest = 1e30;  // Squares of distances stay finite.
  if (list.points.size() > max_landmarks) {
    throw InputError(fmt::format("{}: {} points are more than the {} that a specimen may have.",
                                 list.origin, list.points.size(), max_landmarks));
  }
  for (ListedPoint& point : list.points) {
    if (point.position == Point::Constant(missing_code)) point.position.reset();
    if (point.position && point.position->cwiseAbs().maxCoeff() > farthest) {
      throw InputError(
          fmt::format("{}: a coordinate is beyond {}. Correct it, or mark the point as missing.",
                      list.origin, farthest));
    }
  }
}

std::vector<std::filesystem::path> landmark_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::filesystem::path& file = entry.path();
    std::error_code unreadable;  // Left for the reader to report.
    if (file.filename().string().starts_with('.') || entry.is_directory(unreadable)) continue;
    if (landmark_format_of(file)) files.push_back(file);
  }
  if (error) {
    throw InputError(fmt::format("{}: cannot be read ({}). Check its permissions.", folder.string(),
                                 error.message()));
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// Reads on past a faulty file, so that one message lists all.
struct LandmarkFiles {
  PointLists lists;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> passed_over;
  std::vector<std::string> problems;

  void add_file(const std::filesystem::path& file) {
    // Avizo's volumes and binary landmarks are told apart by their header, and are not text.
    const std::optional<LandmarkFormat> format = landmark_format_of(file);
    const bool may_be_binary = format && format->parse == parse_avizo;
    for (PointList& list :
         parse_landmarks(file, may_be_binary ? read_bytes(file) : read_unicode(file))) {
      lists.push_back(std::move(list));
    }
    files.push_back(file);
  }

  void add_folder(const std::filesystem::path& folder) {
    const std::size_t before = files.size() + problems.size();
    for (const std::filesystem::path& file : landmark_files_in(folder)) {
      try {
        add_file(file);
      } catch (const NotLandmarks&) {
        passed_over.push_back(file.string());
      } catch (const InputError& error) {
        problems.emplace_back(error.what());
      }
    }
    if (files.size() + problems.size() == before) throw NotLandmarks(folder);
  }

  void add(const std::filesystem::path& path) {
    try {
      std::error_code unreadable;
      std::filesystem::is_directory(path, unreadable) ? add_folder(path) : add_file(path);
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
};

}  // namespace

PointLists parse_landmarks(const std::filesystem::path& file, std::string_view text) {
  const std::string extension = file.extension().string();
  const LandmarkFormat format =
      landmark_format_of(file).value_or(LandmarkFormat{extension, parse_plain_landmarks});
  const std::string name = file.filename().string();
  const std::string stem = name.substr(0, name.size() - format.extension.size());
  PointLists lists = format.parse({file, text});
  for (std::size_t i = 0; i < lists.size(); ++i) {
    PointList& list = lists[i];
    if (lists.size() > 1 && list.names.empty()) list.names = {fmt::format("{}_{}", stem, i + 1)};
    // Programs fill a lone record's ID with a number, but a table's names are the user's.
    const bool is_named_by_row = format.parse == parse_plain_landmarks && !list.origin.empty();
    if (lists.size() == 1 && (list.names.empty() || !is_named_by_row)) {
      list.names.insert(list.names.begin(), stem);
    }
    if (list.origin.empty()) list.origin = file.string();
    check_listed_points(list);
  }
  std::erase_if(lists, [](const PointList& list) {
    return std::none_of(list.points.begin(), list.points.end(),
                        [](const ListedPoint& point) { return point.position.has_value(); });
  });
  if (lists.empty()) throw NotLandmarks(file);
  return lists;
}

LandmarkCollection read_landmark_collection(const std::vector<std::filesystem::path>& paths) {
  LandmarkFiles found;
  for (const std::filesystem::path& path : paths) found.add(path);
  if (!found.problems.empty())
    throw InputError(fmt::format("{}", fmt::join(found.problems, "\n  ")));
  LandmarkCollection collection = match_labels(found.lists);
  collection.passed_over = std::move(found.passed_over);
  collection.files = std::move(found.files);
  return collection;
}

void write_landmarks(const std::filesystem::path& file, const std::vector<LandmarkSet>& sets,
                     const std::vector<VectorD>& uncertainties) {
  std::vector<std::string> header{"specimen", "landmark", "x", "y", "z"};
  if (!uncertainties.empty()) header.emplace_back("uncertainty");
  CsvWriter csv(std::move(header));
  for (std::size_t s = 0; s < sets.size(); ++s) {
    for (Index i = 0; i < sets[s].points.rows(); ++i) {
      csv.text(sets[s].specimen).text(sets[s].labels.at(i));
      for (const double coordinate : sets[s].points.row(i)) csv.number(coordinate);
      if (!uncertainties.empty()) csv.number(static_cast<float>(uncertainties.at(s)[i]));
      csv.end_row();
    }
  }
  csv.save(file);
}

}  // namespace morphvq
