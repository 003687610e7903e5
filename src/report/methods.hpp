#pragma once
#include "morphvq/study/study.hpp"

namespace morphvq {

/// A draft for the methods section of a paper.
struct MethodsText {
  std::vector<std::string> paragraphs;  ///< The maps, from the stored settings; the statistics.
  std::vector<std::string> citations;   ///< In alphabetical order, each once.

  static void fields(auto& self, auto&& visit) {
    visit("paragraphs", self.paragraphs);
    visit("citations", self.citations);
  }
};

[[nodiscard]] MethodsText describe_methods(const Store& analysis, const Study& study,
                                           const Findings& findings);

}  // namespace morphvq
