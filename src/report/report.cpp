#include "morphvq/report/report.hpp"

namespace morphvq {

void write_report(const Communicator&, const std::filesystem::path&, const Store&, const Study&,
                  const Findings&, const Atlas&, const std::filesystem::path&) {}

}  // namespace morphvq
