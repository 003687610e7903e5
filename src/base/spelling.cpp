#include "morphvq/base/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "morphvq/base/matrix.hpp"

namespace morphvq {
namespace {

/// In lower case, and without an option's leading dashes, which would make any two look alike.
std::string bare_name(std::string_view name) {
  std::string bare(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  for (char& c : bare) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return bare;
}

/// The fewest letters to add, drop, change or swap with a neighbour to turn `a` into `b`.
int slips_between(const std::string& a, const std::string& b) {
  Eigen::MatrixXi slips(a.size() + 1, b.size() + 1);  // Between the first i and the first j.
  for (int i = 0; i < slips.rows(); ++i) slips(i, 0) = i;
  for (int j = 0; j < slips.cols(); ++j) slips(0, j) = j;
  for (int i = 1; i < slips.rows(); ++i) {
    for (int j = 1; j < slips.cols(); ++j) {
      const int changed = slips(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1);
      slips(i, j) = std::min({changed, slips(i - 1, j) + 1, slips(i, j - 1) + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        slips(i, j) = std::min(slips(i, j), slips(i - 2, j - 2) + 1);
      }
    }
  }
  return slips(slips.rows() - 1, slips.cols() - 1);
}

bool is_part_of(const std::string& part, const std::string& whole) {
  return part.size() >= 3 && whole.find(part) != std::string::npos;
}

}  // namespace

std::string did_you_mean(std::string_view written, const std::vector<std::string>& known) {
  const std::string typed = bare_name(written);
  std::string question;
  int fewest = std::numeric_limits<int>::max();
  for (const std::string& name : known) {
    const std::string meant = bare_name(name);
    const int slips = slips_between(typed, meant);
    const bool is_close = 3 * slips <= std::max(std::ssize(typed), std::ssize(meant)) ||
                          is_part_of(typed, meant) || is_part_of(meant, typed);
    if (!is_close || slips >= fewest) continue;
    fewest = slips;
    question = " Did you mean " + name + '?';
  }
  return question;
}

}  // namespace morphvq
