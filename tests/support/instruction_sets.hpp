#pragma once
#include <functional>

namespace morphvq {

/// Runs `check` once under each instruction set that was compiled and that this machine has.
void for_each_instruction_set(const std::function<void()>& check);

}  // namespace morphvq
