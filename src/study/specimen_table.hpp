#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/io/groups.hpp"
#include "morphvq/study/findings.hpp"

namespace morphvq {

/// The groups table in the order of the specimens, joined by name. Without a file it has no
/// columns. Members throw InputError.
class SpecimenTable {
 public:
  /// Cautions name the rows and the meshes without a partner; `excluded` specimens need none.
  SpecimenTable(const std::optional<std::filesystem::path>& file,
                const std::vector<std::string>& names, const std::vector<std::string>& excluded,
                Findings& findings);

  /// In the file's order, and in lower case.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// The column that the user means by `written`, the value of `option`.
  [[nodiscard]] std::string find_column(std::string_view option, std::string_view written) const;
  /// Empty where missing. Sides are L and R, however they were written.
  [[nodiscard]] std::vector<std::string> values(const std::string& column) const;
  /// Whether most of its values look like numbers.
  [[nodiscard]] bool holds_numbers(const std::string& column) const;
  [[nodiscard]] std::vector<std::optional<double>> numbers(const std::string& column) const;
  /// The specimens, rising, that meet every condition COLUMN=VALUE[,VALUE].
  [[nodiscard]] Indices select(std::string_view option,
                               const std::vector<std::string>& conditions) const;

 private:
  [[nodiscard]] std::vector<std::string> accepted_values(std::string_view option,
                                                         const std::string& column,
                                                         std::string_view list) const;

  Groups groups_;
  std::vector<std::string> columns_;
  Indices rows_;  ///< Of each specimen, or −1.
};

}  // namespace morphvq
