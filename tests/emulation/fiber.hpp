#pragma once
#include <array>
#include <cstddef>
#include <memory>

namespace morphvq::emulation {

/// A stack, and the place at which its code stopped.
class Fiber {
 public:
  /// Stands for the code that is running now.
  Fiber() = default;
  /// Calls `entry`, which must not return, when first switched to.
  explicit Fiber(void (*entry)());

  /// Stops this fiber, which is the running one, and continues another.
  void switch_to(Fiber& next);

 private:
  static void start();
  [[noreturn]] void resume();

  std::array<void*, 5> place_{};
  void (*entry_)() = nullptr;
  std::unique_ptr<std::byte[]> stack_;
};

}  // namespace morphvq::emulation
