#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "morphvq/base/error.hpp"
#include "morphvq/base/spelling.hpp"
#include "morphvq/io/file_bytes.hpp"
#include "morphvq/pipeline/settings.hpp"

namespace morphvq {
namespace {

/// Written by hand, since toml++ would sort the names and print 0.1 with 17 digits.
template <Record T>
void write_toml_table(const T& record, const std::string& path, std::string& text) {
  T::fields(record, [&]<class Field>(const char* name, const Field& value) {
    if constexpr (std::is_same_v<Field, std::string>) {
      text += fmt::format("{} = \"{}\"\n", name, value);
    } else if constexpr (!Record<Field>) {
      text += fmt::format("{} = {}\n", name, value);
    }
  });
  T::fields(record, [&]<class Field>(const char* name, const Field& value) {
    if constexpr (Record<Field>) {
      text += fmt::format("\n[{}{}]\n", path, name);
      write_toml_table(value, path + name + '.', text);
    }
  });
}

/// False if the node is of another kind than the value.
template <class T>
bool read_toml_value(const toml::node& node, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    // value() would also turn true into 1, and 1 into true.
    const auto found =
        node.is_boolean() == std::is_same_v<T, bool> ? node.value<T>() : std::nullopt;
    value = found.value_or(value);
    return found.has_value();
  } else {
    const toml::array* array = node.as_array();
    if (array == nullptr) return false;
    value.clear();
    return std::all_of(array->begin(), array->end(), [&](const toml::node& element) {
      return read_toml_value(element, value.emplace_back());
    });
  }
}

/// Adds the full names of the settings called `wanted`, in whichever table.
template <Record T>
void find_namesakes(const T& record, const std::string& path, std::string_view wanted,
                    std::vector<std::string>& found) {
  T::fields(record, [&]<class Field>(const char* name, const Field& value) {
    if (name == wanted) found.push_back(path + name);
    if constexpr (Record<Field>) find_namesakes(value, path + name + '.', wanted, found);
  });
}

/// For a name that is none of its table's: it may be in the wrong table, or misspelt.
std::string advice_on_setting(std::string_view name, const std::vector<std::string>& known) {
  std::vector<std::string> namesakes;
  find_namesakes(Settings{}, "", name, namesakes);
  if (!namesakes.empty()) {
    return fmt::format(" Did you mean {}? A line belongs to the last [table] above it.",
                       fmt::join(namesakes, " or "));
  }
  const std::string question = did_you_mean(name, known);
  return question.empty() ? fmt::format(" Here there are {}.", fmt::join(known, ", ")) : question;
}

template <Record T>
void read_toml_table(const toml::table& table, const std::string& path, T& record,
                     std::vector<std::string>& problems) {
  std::vector<std::string> known;
  T::fields(record, [&]<class Field>(const char* name, Field& value) {
    known.emplace_back(name);
    const toml::node* node = table.get(name);
    if (node == nullptr) return;
    const auto line = node->source().begin.line;
    if constexpr (Record<Field>) {
      if (node->is_table())
        return read_toml_table(*node->as_table(), path + name + '.', value, problems);
      problems.push_back(
          fmt::format("line {}: {} must be a table, [{}{}]", line, name, path, name));
    } else if (const Field example = value; !read_toml_value(*node, value)) {
      problems.push_back(
          fmt::format("line {}: {}{} must be a value such as {}", line, path, name, example));
    }
  });
  for (const auto& [name, node] : table) {
    if (std::find(known.begin(), known.end(), name.str()) != known.end()) continue;
    problems.push_back(fmt::format("line {}: there is no setting {}{}.{}", node.source().begin.line,
                                   path, name.str(), advice_on_setting(name.str(), known)));
  }
}

}  // namespace

std::string to_toml(const Settings& settings) {
  std::string text = "version = \"" MORPHVQ_VERSION "\"\n";
  write_toml_table(settings, "", text);
  return text;
}

Settings read_settings(const std::filesystem::path& file,
                       const std::optional<std::string>& preset) {
  return parse_settings(read_bytes(file), file.string(), preset);
}

Settings parse_settings(const std::string& text, const std::string& source,
                        const std::optional<std::string>& preset) {
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}: line {}: {}. A run's settings.toml shows the form.", source,
                                 error.source().begin.line, error.description()));
  }
  table.erase("version");  // It records which program wrote the file, and sets nothing.
  Settings settings = preset_settings(table["preset"].value_or(preset.value_or("default")));
  std::vector<std::string> problems;
  if (preset && *preset != settings.preset) {
    problems.push_back(fmt::format("it names the preset {}, but --preset is {}; drop one of them",
                                   settings.preset, *preset));
  }
  read_toml_table(table, "", settings, problems);
  if (!problems.empty()) {
    throw InputError(fmt::format("{}:\n  {}", source, fmt::join(problems, "\n  ")));
  }
  return settings;
}

}  // namespace morphvq
