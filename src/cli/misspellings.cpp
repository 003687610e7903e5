#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <locale>

#include "commands.hpp"
#include "morphvq/base/spelling.hpp"

namespace morphvq {
namespace {

using Words = std::vector<std::string>;

bool is_among(const Words& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

Words option_names(const CLI::App& command) {
  Words names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
  }
  return names;
}

/// "-oresults" is -o with its value, but "-output" is a slip that would write into "utput".
bool is_unknown_option(const std::string& word, const Words& known) {
  if (word.starts_with("--")) return !is_among(known, word);
  const bool is_short =
      word.size() >= 2 && word[0] == '-' && std::isalpha(word[1], std::locale::classic());
  return is_short && (is_among(known, '-' + word) || !is_among(known, word.substr(0, 2)));
}

void refuse_unknown_options(const CLI::App& command, const Words& arguments) {
  const Words known = option_names(command);
  for (const std::string& argument : arguments) {
    if (argument == "--") return;  // File names follow.
    const std::string word = argument.substr(0, argument.find('='));
    if (!is_unknown_option(word, known)) continue;
    throw CLI::ValidationError(
        fmt::format("{} has no option {}.{}", command.get_name(), word, did_you_mean(word, known)));
  }
}

}  // namespace

void refuse_unknown_words(const CLI::App& app, const Words& arguments) {
  const Words own_options = option_names(app);
  if (!arguments.empty() && is_among(own_options, arguments.front())) return;
  Words commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back(command->get_name());
    if (!arguments.empty() && arguments.front() == command->get_name()) {
      return refuse_unknown_options(*command, arguments);
    }
  }
  const std::string choice = fmt::format("Start with one of: {}.", fmt::join(commands, ", "));
  if (arguments.empty()) throw CLI::ValidationError("no command was given. " + choice);
  commands.insert(commands.end(), own_options.begin(), own_options.end());
  throw CLI::ValidationError(fmt::format("there is no command {}.{} {}", arguments.front(),
                                         did_you_mean(arguments.front(), commands), choice));
}

CLI::Validator one_of(const Words& values) {
  const auto objection = [values](const std::string& value) -> std::string {
    if (is_among(values, value)) return "";
    return fmt::format("\"{}\" is not one of {}.{}", value, fmt::join(values, ", "),
                       did_you_mean(value, values));
  };
  return {objection, fmt::format("{{{}}}", fmt::join(values, ","))};
}

}  // namespace morphvq
