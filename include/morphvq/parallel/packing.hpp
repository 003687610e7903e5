#pragma once
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

#include "morphvq/base/fields.hpp"

namespace morphvq {

using Bytes = std::vector<std::byte>;

/// Appends values to a message for a rank of the same build: plain data, Eigen arrays, Records,
/// and strings and vectors of those.
class Packer {
 public:
  explicit Packer(Bytes& bytes) : bytes_(bytes) {}

  template <class T>
  void operator()(const T& value) {
    if constexpr (Record<T>) {
      T::fields(value, [this](const char*, const auto& member) { (*this)(member); });
    } else if constexpr (DenseArray<T>) {
      (*this)(value.rows());
      (*this)(value.cols());
      append(value.data(), value.size());
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      append(&value, 1);
    } else {
      (*this)(value.size());
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        append(value.data(), value.size());
      } else {
        for (const auto& element : value) (*this)(element);
      }
    }
  }

 private:
  template <class T>
  void append(const T* values, std::size_t count) {
    if (count == 0) return;
    const std::size_t start = bytes_.size();
    bytes_.resize(start + count * sizeof(T));
    std::memcpy(&bytes_[start], values, count * sizeof(T));
  }

  Bytes& bytes_;
};

/// Reads values in the order that a Packer wrote them.
class Unpacker {
 public:
  explicit Unpacker(const Bytes& bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  [[nodiscard]] bool at_end() const { return next_ == end_; }

  template <class T>
  void operator()(T& value) {
    if constexpr (Record<T>) {
      T::fields(value, [this](const char*, auto& member) { (*this)(member); });
    } else if constexpr (DenseArray<T>) {
      const auto rows = take<Eigen::Index>();
      value.resize(rows, take<Eigen::Index>());
      extract(value.data(), value.size());
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      extract(&value, 1);
    } else {
      value.resize(take<std::size_t>());
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        extract(value.data(), value.size());
      } else {
        for (auto& element : value) (*this)(element);
      }
    }
  }

  template <class T>
  [[nodiscard]] T take() {
    T value{};
    (*this)(value);
    return value;
  }

 private:
  template <class T>
  void extract(T* values, std::size_t count) {
    if (count > 0) std::memcpy(values, next_, count * sizeof(T));
    next_ += count * sizeof(T);
  }

  const std::byte* next_;
  const std::byte* end_;
};

}  // namespace morphvq
