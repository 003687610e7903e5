// The formats that hold a whole collection: TPS, NTS and Morphologika.
#include <fmt/core.h>

#include <map>

#include "delimited_text.hpp"
#include "landmark_formats.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

constexpr int most_listed_specimens = 10'000'000;

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Deals one run of points out to specimens that have equally many.
PointLists deal_points(const std::vector<ListedPoint>& points, int each,
                       const std::vector<std::string>& names) {
  PointLists lists;
  for (auto first = points.begin(); first != points.end(); first += each) {
    PointList list{.points = {first, first + each}};
    if (!names.empty()) list.names = {names[lists.size()]};
    lists.push_back(std::move(list));
  }
  return lists;
}

struct TpsRecord {
  PointList list;
  int line = 0;
  std::size_t declared = 0;
  double scale = 1;

  void take_key(const LandmarkText& source, int number, std::string_view key,
                std::string_view value) {
    if (key == "points") {
      declared += source.count(number, value, max_landmarks);
    } else if (key == "scale") {
      scale = finite_decimal(std::string(value)).value_or(0);
      if (scale <= 0) source.fail(number, "SCALE is not a positive number. Correct or remove it.");
    } else if (key == "id" && !value.empty()) {
      list.names.emplace(list.names.begin(), value);
    } else if (key == "image" && !value.empty()) {
      const std::string_view name = value.substr(value.find_last_of("/\\") + 1);
      list.names.emplace_back(name.substr(0, name.rfind('.')));
    }
  }

  [[nodiscard]] PointList finish(const LandmarkText& source) {
    source.expect_count(line, "points", declared, list.points.size());
    for (ListedPoint& point : list.points) {
      if (point.position == Point::Constant(-1)) point.position.reset();  // As tpsDig marks it.
      if (point.position) *point.position *= scale;
    }
    list.origin = source.place(line);
    return std::move(list);
  }
};

/// Some programs put the specimen's name after the count.
TpsRecord start_tps_record(const LandmarkText& source, int line, std::string_view value) {
  const std::string_view count = value.substr(0, value.find_first_of(" \t"));
  TpsRecord record{{}, line, static_cast<std::size_t>(source.count(line, count, max_landmarks))};
  record.take_key(source, line, "id", after_blanks(value.substr(count.size())));
  return record;
}

/// `1 81L 144 1 9999 DIM=3`: a rectangular matrix, its rows and columns, and the missing code.
struct NtsHeader {
  int rows = 0;
  int columns = 0;
  bool has_row_labels = false;
  bool has_column_labels = false;
  std::optional<double> missing_code;
};

NtsHeader nts_header(const LandmarkText& source, const NumberedLine& line) {
  const std::string lower = lower_case(line.text);
  const std::size_t dimensions = lower.find("dim");
  std::vector<std::string> words =
      NumberedLine{0, {lower.data(), std::min(dimensions, lower.size())}}.words();
  if (words.size() < 4 || words[0] != "1") {
    source.fail(line.number, "expected a header such as \"1 20L 60 0 DIM=3\". Add it.");
  }
  const auto take_label_mark = [](std::string& word) {
    const bool is_marked = word.ends_with('l');
    if (is_marked) word.pop_back();
    return is_marked;
  };
  NtsHeader header;
  header.has_row_labels = take_label_mark(words[1]);
  header.has_column_labels = take_label_mark(words[2]);
  header.rows = source.count(line.number, words[1], most_listed_specimens);
  header.columns = source.count(line.number, words[2], 3 * max_landmarks);
  if (words[3] != "0" && words.size() > 4) header.missing_code = finite_decimal(words[4]);
  if (header.columns % 3 != 0 || lower.find('2', dimensions) != std::string::npos) {
    source.fail(line.number, "the points are not three-dimensional. Give x, y and z for each.");
  }
  return header;
}

/// The words after the header, each with its line.
struct NtsWords {
  std::vector<std::string> words;
  Indices lines;
};

/// IDAV's .dta gives each name a line, and so allows spaces in it.
std::vector<std::string> nts_row_labels(const LandmarkText& source, const NtsHeader& header,
                                        std::span<const NumberedLine> lines, const NtsWords& body,
                                        std::size_t numbers) {
  const std::size_t rows = header.has_row_labels ? header.rows : 0;
  const std::size_t others = numbers + (header.has_column_labels ? header.columns : 0);
  if (body.words.size() == rows + others) return {body.words.begin(), body.words.begin() + rows};
  std::vector<std::string> labels;
  std::size_t used = 0;
  for (const NumberedLine& line : lines.subspan(1, std::min(rows, lines.size() - 1))) {
    labels.emplace_back(line.text);
    used += line.words().size();
  }
  if (labels.size() == rows && body.words.size() == used + others) return labels;
  source.expect_count(lines[0].number, "labels and numbers", rows + others, body.words.size());
  return {};
}

using Sections = std::map<std::string, std::vector<NumberedLine>>;

int morphologika_count(const LandmarkText& source, Sections& sections, const std::string& name,
                       int most) {
  const std::vector<NumberedLine>& lines = sections[name];
  if (lines.empty()) source.fail(0, fmt::format("the section {} is missing. Add it.", name));
  return source.count(lines[0].number, lines[0].text, most);
}

}  // namespace

PointLists parse_tps(const LandmarkText& source) {
  PointLists lists;
  std::optional<TpsRecord> record;
  for (const NumberedLine& line : source.lines()) {
    const std::size_t equals = line.text.find('=');
    const bool has_key = equals != std::string_view::npos;
    std::string key = has_key ? lower_case(line.text.substr(0, equals)) : "";
    std::erase(key, ' ');
    const std::string_view value = after_blanks(line.text.substr(equals + 1));
    if (key == "lm" || key == "lm3") {
      if (record) lists.push_back(record->finish(source));
      record = start_tps_record(source, line.number, value);
    } else if (!record) {
      source.fail(line.number, "expected LM3= and the number of points. Begin the file with it.");
    } else if (has_key) {
      record->take_key(source, line.number, key, value);
    } else {
      record->list.points.push_back({.position = source.point(line.number, line.words())});
    }
  }
  if (record) lists.push_back(record->finish(source));
  return lists;
}

PointLists parse_nts(const LandmarkText& source) {
  std::vector<NumberedLine> lines = source.lines();
  std::erase_if(lines, [](const auto& line) { return line.text.find_first_of("\"'") == 0; });
  if (lines.empty()) throw NotLandmarks(source.file());
  const NtsHeader header = nts_header(source, lines[0]);
  NtsWords body;
  for (const NumberedLine& line : std::span(lines).subspan(1)) {
    for (std::string& word : line.words()) body.words.push_back(std::move(word));
    body.lines.resize(body.words.size(), line.number);
  }
  const std::size_t numbers = static_cast<std::size_t>(header.rows) * header.columns;
  const std::vector<std::string> labels = nts_row_labels(source, header, lines, body, numbers);

  std::vector<ListedPoint> points;
  for (std::size_t i = body.words.size() - numbers; i < body.words.size(); i += 3) {
    std::optional<Point> position = source.point(body.lines[i], {&body.words[i], 3});
    if (position && header.missing_code && (position->array() == *header.missing_code).any()) {
      position.reset();
    }
    points.push_back({.position = position});
  }
  if (header.columns != 3) return deal_points(points, header.columns / 3, labels);
  // A matrix of three columns is one specimen, and its rows are the points.
  for (std::size_t i = 0; i < labels.size(); ++i) points[i].label = labels[i];
  return {{.points = points}};
}

PointLists parse_morphologika(const LandmarkText& source) {
  Sections sections;
  std::vector<NumberedLine>* section = &sections[""];
  for (const NumberedLine& line : source.lines()) {
    if (line.text.starts_with('[') && line.text.ends_with(']')) {
      section = &sections[lower_case(line.text)];
    } else if (!line.text.starts_with('\'')) {
      section->push_back(line);
    }
  }
  const std::size_t specimens =
      morphologika_count(source, sections, "[individuals]", most_listed_specimens);
  const int each = morphologika_count(source, sections, "[landmarks]", max_landmarks);
  std::vector<std::string> names;
  for (const NumberedLine& line : sections["[names]"]) names.emplace_back(line.text);
  if (!names.empty()) source.expect_count(0, "names", specimens, names.size());
  std::vector<ListedPoint> points;
  for (const NumberedLine& line : sections["[rawpoints]"]) {
    points.push_back({.position = source.point(line.number, line.words())});
  }
  source.expect_count(0, "points", specimens * each, points.size());
  return deal_points(points, each, names);
}

}  // namespace morphvq
