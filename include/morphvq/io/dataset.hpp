#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "morphvq/base/fields.hpp"

// How values break down into the datasets of a Store.
namespace morphvq {

enum class StoreElement { boolean, int32, uint64, float32, float64, text };

template <class T>
[[nodiscard]] constexpr StoreElement store_element_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return StoreElement::boolean;
  } else if constexpr (std::is_same_v<T, int>) {
    return StoreElement::int32;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return StoreElement::uint64;
  } else if constexpr (std::is_same_v<T, float>) {
    return StoreElement::float32;
  } else {
    static_assert(std::is_same_v<T, double>, "a Store cannot hold this type");
    return StoreElement::float64;
  }
}

/// A row-major array without its values.
struct Dataset {
  std::string name;
  std::vector<std::size_t> shape;  ///< Empty for a scalar.
  StoreElement element = StoreElement::boolean;
  std::size_t element_bytes = 0;

  [[nodiscard]] std::size_t row_bytes() const;
  [[nodiscard]] std::size_t bytes() const { return row_bytes() * (shape.empty() ? 1 : shape[0]); }
  /// A small one keeps its values in its header, and a large one in pages of its own.
  [[nodiscard]] bool is_large() const { return bytes() > most_small_bytes; }

  static constexpr std::size_t most_small_bytes = 8192;
  static void fields(auto& self, auto&& visit) {
    visit("name", self.name);
    visit("shape", self.shape);
    visit("element", self.element);
    visit("element_bytes", self.element_bytes);
  }
};

using DatasetValues = std::span<const std::byte>;

/// The sum, modulo 2⁶⁴, of the XXH3 of each of these rows with its number as the seed. Ranks that
/// hold different rows add their sums.
[[nodiscard]] std::uint64_t rows_checksum(DatasetValues rows, std::size_t row_bytes,
                                          std::size_t first_row = 0, std::size_t row_step = 1);

/// Hands each dataset of a value to a function, with values that last for that call.
class DatasetSink {
 public:
  using Take = std::function<void(const Dataset&, DatasetValues)>;
  explicit DatasetSink(Take take) : take_(std::move(take)) {}

  /// Throws NotFinite for a NaN or an infinity.
  template <class T>
  void write(const std::string& name, const T& value) const {
    if constexpr (Record<T>) {
      T::fields(value, [&](const char* key, const auto& field) { write(name + '/' + key, field); });
    } else if constexpr (DenseArray<T>) {
      write_dense(name, value);
    } else if constexpr (std::is_convertible_v<const T&, std::string>) {
      write_strings(name, {}, {value});
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      write_strings(name, {value.size()}, value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      write_numbers(name, {}, &value);
    } else {
      write_numbers(name, {value.size()}, value.data());
    }
  }

 private:
  using Shape = std::vector<std::size_t>;

  template <class T>
  void write_dense(const std::string& name, const T& array) const {
    const auto rows = static_cast<std::size_t>(array.rows());
    const auto columns = static_cast<std::size_t>(array.cols());
    if constexpr (T::IsVectorAtCompileTime) {
      write_numbers(name, {rows * columns}, array.data());
    } else if constexpr (T::IsRowMajor) {
      write_numbers(name, {rows, columns}, array.data());
    } else {
      using Scalar = typename T::Scalar;
      write_dense(name,
                  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>(array));
    }
  }

  template <class T>
  void write_numbers(const std::string& name, const Shape& shape, const T* values) const {
    pass_on({name, shape, store_element_of<T>(), sizeof(T)}, values);
  }

  void write_strings(const std::string& name, const Shape& shape,
                     const std::vector<std::string>& values) const;
  void pass_on(const Dataset& dataset, const void* values) const;

  Take take_;
};

}  // namespace morphvq
