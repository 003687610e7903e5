#pragma once
#include <filesystem>
#include <functional>
#include <string>

#include "morphvq/parallel/communicator.hpp"

namespace morphvq {

/// Writes `head` and then piece(0) … piece(count − 1), atomically. Each piece is made by a thread
/// of the rank that would own a shape of its number, and that rank puts it in its place.
/// Only the root's `head` counts. Collective.
void write_in_pieces(const Communicator& comm, const std::filesystem::path& file,
                     const std::string& head, int count,
                     const std::function<std::string(int)>& piece);

}  // namespace morphvq
