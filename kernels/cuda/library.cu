#include "kernels/cuda/library.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace morphvq::kernels::cuda {
namespace {

void* loaded_or_throw(void* address) {
  if (address != nullptr) return address;
  throw std::runtime_error(
      std::string("cannot load a CUDA library: ") + dlerror() +
      "\n  Add the CUDA toolkit's lib64 folder to LD_LIBRARY_PATH, or use --device cpu.");
}

}  // namespace

Library::Library(const std::string& name, int major_version) {
  const std::string file = "lib" + name + ".so." + std::to_string(major_version);
  handle_ = loaded_or_throw(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL));
}

void* Library::address_of(const char* symbol) const {
  return loaded_or_throw(dlsym(handle_, symbol));
}

}  // namespace morphvq::kernels::cuda
