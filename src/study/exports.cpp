#include "morphvq/study/exports.hpp"

namespace morphvq {

void export_specimens(const Communicator&, const Store&, const std::filesystem::path&) {}
void export_atlas(const Study&, const Atlas&, const std::filesystem::path&) {}

}  // namespace morphvq
