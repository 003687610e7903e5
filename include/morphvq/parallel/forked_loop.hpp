#pragma once
#include <cstddef>
#include <functional>

#include "morphvq/parallel/progress.hpp"

namespace morphvq {

/// parallel_for() for work that is not thread-safe and leaves its results in files: forked copies
/// of this process take the place of threads. The body must use neither threads nor a GPU. An item
/// that a copy fails to finish, for whatever reason, is done here, which is also how its exception
/// comes.
///
/// A copy that entered MPI would take its parent's messages, so a job of several ranks forks none.
void forked_for(std::size_t count, const Progress& progress, const std::function<void(int)>& body);

}  // namespace morphvq
