#pragma once
#include <Eigen/Core>
#include <type_traits>

namespace morphvq {

/// A struct that names its members once, and can then be sent between ranks, stored in HDF5 or
/// read from TOML:
///
///     static void fields(auto& self, auto&& visit) {
///       visit("values", self.values);
///       visit("vectors", self.vectors);
///     }
template <class T>
concept Record = requires(T& record) {
  std::remove_const_t<T>::fields(record, [](auto&&...) {});
};

template <class T>
concept DenseArray = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

}  // namespace morphvq
