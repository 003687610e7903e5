#include "morphvq/study/atlas.hpp"

namespace morphvq {

Atlas build_atlas(const Communicator&, kernels::Device&, const Store&, const Study&, Findings&) {
  return {};
}

}  // namespace morphvq
