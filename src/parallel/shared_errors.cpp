#include "morphvq/parallel/shared_errors.hpp"

#include <fmt/format.h>

#include <set>

namespace morphvq {

void throw_any_problems(const Communicator& comm, const std::vector<std::string>& problems) {
  std::set<std::string> all;
  for (const auto& some : comm.gather_all(problems)) all.insert(some.begin(), some.end());
  if (all.empty()) return;
  if (all.size() == 1) throw SharedInputError(*all.begin());
  throw SharedInputError(fmt::format("{} problems:\n  {}", all.size(), fmt::join(all, "\n  ")));
}

void share_input_errors(const Communicator& comm, const std::function<void()>& work) {
  std::vector<std::string> problems;
  try {
    work();
  } catch (const InputError& error) {
    problems.emplace_back(error.what());
  }
  throw_any_problems(comm, problems);
}

}  // namespace morphvq
