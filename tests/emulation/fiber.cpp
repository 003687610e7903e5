#include "emulation/fiber.hpp"

#include <ucontext.h>

// swapcontext() makes a system call, so it only opens each stack. The compiler's own jumps, which
// save three registers, do the switching.
namespace morphvq::emulation {
namespace {

/// An odd number of cache lines, so that the stacks' tops do not all share one cache set.
constexpr std::size_t stack_bytes = (64 << 10) + 320;

Fiber* fiber_being_made = nullptr;
ucontext_t fiber_maker;

}  // namespace

Fiber::Fiber(void (*entry)())
    : entry_(entry), stack_(std::make_unique_for_overwrite<std::byte[]>(stack_bytes)) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = stack_bytes};
  context.uc_link = nullptr;
  makecontext(&context, start, 0);
  fiber_being_made = this;
  swapcontext(&fiber_maker, &context);
}

void Fiber::start() {
  Fiber* volatile self = fiber_being_made;
  if (__builtin_setjmp(self->place_.data()) == 0) setcontext(&fiber_maker);
  self->entry_();
}

[[gnu::noinline]] void Fiber::resume() { __builtin_longjmp(place_.data(), 1); }

[[gnu::noinline]] void Fiber::switch_to(Fiber& next) {
  if (__builtin_setjmp(place_.data()) == 0) next.resume();
}

}  // namespace morphvq::emulation
