#pragma once
#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "morphvq/base/fields.hpp"
#include "morphvq/io/atomic_file.hpp"

namespace morphvq {

/// Writes NumPy's .npy format, version 1, in this machine's byte order. An element that is not a
/// number becomes raw bytes.
template <class T>
void write_npy(const std::filesystem::path& file, const T* values,
               const std::vector<Eigen::Index>& shape) {
  const char integer = std::is_signed_v<T> ? 'i' : 'u';
  const char number = std::is_floating_point_v<T> ? 'f' : integer;
  std::string extents;
  std::size_t bytes = sizeof(T);
  for (const Eigen::Index extent : shape) {
    extents += fmt::format("{},", extent);
    bytes *= extent;
  }
  // With the ten bytes before it, the header fills a multiple of 64.
  constexpr char header_size = 118;
  std::string text{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, header_size, 0};
  text += fmt::format("{:{}}\n",
                      fmt::format("{{'descr': '={}{}', 'fortran_order': False, 'shape': ({})}}",
                                  std::is_arithmetic_v<T> ? number : 'V', sizeof(T), extents),
                      header_size - 1);
  if (bytes > 0) text.append(reinterpret_cast<const char*>(values), bytes);
  write_text(file.string() + ".npy", text);
}

/// A number or an array becomes PATH.npy. A Record, or a list of them, becomes the folder PATH.
template <class T>
void write_arrays(const std::filesystem::path& path, const T& value) {
  if constexpr (Record<T>) {
    T::fields(value,
              [&](const char* name, const auto& field) { write_arrays(path / name, field); });
  } else if constexpr (std::is_arithmetic_v<T>) {
    write_npy(path, &value, {});
  } else if constexpr (requires { requires T::IsRowMajor != 0; }) {
    write_npy(path, value.data(), {value.rows(), value.cols()});
  } else if constexpr (Record<typename T::value_type>) {
    for (std::size_t i = 0; i < value.size(); ++i) write_arrays(path / std::to_string(i), value[i]);
  } else {
    write_npy(path, value.data(), {std::ssize(value)});
  }
}

}  // namespace morphvq
