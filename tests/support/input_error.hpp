#pragma once
#include <string>

#include "morphvq/base/error.hpp"

namespace morphvq {

/// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
std::string input_error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace morphvq
