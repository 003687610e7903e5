#include "morphvq/study/formula.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "morphvq/base/error.hpp"
#include "morphvq/io/text.hpp"

namespace morphvq {
namespace {

using Terms = std::vector<ModelTerm>;

ModelTerm joined_term(ModelTerm term, const ModelTerm& other) {
  for (const std::string& variable : other.variables) {
    if (!term.contains({{variable}})) term.variables.push_back(variable);
  }
  return term;
}

void add_term(Terms& terms, const ModelTerm& term) {
  const auto is_same = [&](const ModelTerm& t) { return t.contains(term) && term.contains(t); };
  if (std::none_of(terms.begin(), terms.end(), is_same)) terms.push_back(term);
}

/// A recursive descent, from the operator that binds least.
class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text), rest_(text) {
    constexpr std::size_t longest = 1000;
    if (text.size() > longest) fail("it is too long");
    rest_.remove_prefix(text.find('~') + 1);
  }

  Formula parse() {
    Terms terms = sum();
    if (!without_padding(rest_).empty()) fail(fmt::format("\"{}\" is not expected", rest_));
    std::stable_sort(terms.begin(), terms.end(), [](const ModelTerm& a, const ModelTerm& b) {
      return a.variables.size() < b.variables.size();
    });
    return {terms, factors_};
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format(
        R"(--model "{}": {}. Join columns with +, :, * and /, as in "size + genus/species".)",
        text_, problem));
  }

  bool take(char sign) {
    rest_ = without_padding(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] Terms interactions(const Terms& left, const Terms& right) const {
    constexpr std::size_t most_terms = 100;
    if (left.size() * right.size() > most_terms) fail("it has too many terms");
    Terms terms;
    for (const ModelTerm& b : right) {
      for (const ModelTerm& a : left) add_term(terms, {joined_term(a, b).variables});
    }
    return terms;
  }

  Terms sum() {
    Terms terms = product();
    while (take('+')) {
      for (const ModelTerm& term : product()) add_term(terms, term);
    }
    return terms;
  }

  Terms product() {
    Terms terms = interaction();
    while (true) {
      if (take('*')) {
        const Terms right = interaction();
        const Terms both = interactions(terms, right);
        for (const ModelTerm& term : right) add_term(terms, term);
        for (const ModelTerm& term : both) add_term(terms, term);
      } else if (take('/')) {
        ModelTerm outer{{}, true};
        for (const ModelTerm& term : terms) outer = joined_term(outer, term);
        for (const ModelTerm& term : interaction()) add_term(terms, joined_term(outer, term));
      } else {
        return terms;
      }
    }
  }

  Terms interaction() {
    Terms terms = operand();
    while (take(':')) terms = interactions(terms, operand());
    return terms;
  }

  Terms operand() {
    if (take('(')) {
      Terms terms = sum();
      close_bracket();
      return terms;
    }
    std::string variable = name();
    if (variable == "factor" && take('(')) {
      variable = factors_.emplace_back(name());
      close_bracket();
    }
    return {{{variable}}};
  }

  void close_bracket() {
    if (!take(')')) fail("a bracket is not closed");
  }

  std::string name() {
    const std::string_view written = rest_.substr(0, rest_.find_first_of("+*/:()"));
    rest_.remove_prefix(written.size());
    if (without_padding(written).empty()) fail("a name is missing");
    return as_header(written);
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<std::string> factors_;
};

}  // namespace

std::string ModelTerm::name() const { return fmt::format("{}", fmt::join(variables, ":")); }

bool ModelTerm::contains(const ModelTerm& other) const {
  return std::all_of(other.variables.begin(), other.variables.end(), [&](const std::string& name) {
    return std::find(variables.begin(), variables.end(), name) != variables.end();
  });
}

Formula parse_formula(std::string_view text) { return FormulaParser(text).parse(); }

}  // namespace morphvq
