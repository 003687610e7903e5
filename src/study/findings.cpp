#include "morphvq/study/findings.hpp"

namespace morphvq {

void write_tables(const std::filesystem::path&, const Findings&) {}

}  // namespace morphvq
