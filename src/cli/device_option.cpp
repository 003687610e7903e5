#include <fmt/format.h>

#include "commands.hpp"
#include "morphvq/device/choice.hpp"

namespace morphvq {

void add_device_option(CLI::App& command, std::string& wanted) {
  wanted = "auto";
  command.add_option("--device", wanted, "Where the kernels run; auto takes a GPU if there is one")
      ->check(one_of({"auto", "cpu", "cuda"}));
}

kernels::Device& start_device(const Communicator& comm, const std::string& wanted) {
  const DeviceChoice choice = choose_device(comm, wanted);
  if (comm.is_root() && !choice.remark.empty()) fmt::print(stderr, "{}\n", choice.remark);
  return choice.device;
}

}  // namespace morphvq
