#pragma once
#include <string>

namespace morphvq::kernels::cuda {

/// One of CUDA's shared libraries, loaded while running so that the program starts without it.
/// It stays loaded. Keep it, and the functions found in it, in a function's static variable.
class Library {
 public:
  /// "cublas" and 13 name libcublas.so.13. Throws, with the remedy, if that cannot be loaded.
  Library(const std::string& name, int major_version);

  /// find<decltype(cublasSgemm_v2)>("cublasSgemm_v2")
  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  [[nodiscard]] void* address_of(const char* symbol) const;

  void* handle_;
};

}  // namespace morphvq::kernels::cuda

/// The function of a Library that has the name and type of this declaration.
#define MORPHVQ_FIND(library, function) (library).find<decltype(function)>(#function)
