#pragma once
#include <functional>
#include <string>
#include <vector>

#include "morphvq/base/error.hpp"
#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// An InputError that every rank throws together, so that one reports it and none is left waiting.
class SharedInputError : public InputError {
 public:
  using InputError::InputError;
};

/// If any rank has problems, all throw one SharedInputError that lists each once. Collective.
void throw_any_problems(const Communicator& comm, const std::vector<std::string>& problems);

/// Runs `work`, which does not communicate, and shares any rank's InputError. Collective.
void share_input_errors(const Communicator& comm, const std::function<void()>& work);

}  // namespace morphvq
