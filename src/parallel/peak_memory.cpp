#include "morphvq/parallel/peak_memory.hpp"

#include <fstream>
#include <string>

namespace morphvq {

double peak_mib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib / 1024;
}

}  // namespace morphvq
