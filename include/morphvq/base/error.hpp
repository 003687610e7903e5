#pragma once
#include <stdexcept>

namespace morphvq {

/// The user's files or command line are at fault: exit status 2. The message says what is wrong,
/// where, and what to do about it.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace morphvq
