#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "morphvq/base/matrix.hpp"
#include "morphvq/io/dataset.hpp"

namespace morphvq {

/// An HDF5 file of named values, readable by h5py and rhdf5. Any thread may call it.
///
/// A name is "a/b/c"; groups are made as needed. A value is a bool, int, std::uint64_t, float,
/// double or std::string (a scalar dataset); a std::vector of numbers or strings, or an Eigen
/// vector (1-D); an Eigen matrix (2-D, row-major); or a Record (a group). The same values written
/// in the same order give the same bytes. Checksums cover them, so damage is noticed on reading.
///
/// A killed writer can ruin an HDF5 file, so create and close a store inside write_atomically().
class Store {
 public:
  /// Replaces any file of that name.
  [[nodiscard]] static Store create(const std::filesystem::path& file);
  /// Read only. Throws InputError if the file is missing, damaged or not HDF5.
  [[nodiscard]] static Store open(const std::filesystem::path& file);

  Store(Store&& other) noexcept;
  Store& operator=(Store&& other) noexcept;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// Whether there is a dataset or a group of this name.
  [[nodiscard]] bool has(const std::string& name) const;

  /// A name can be written once. Throws NotFinite for a NaN or an infinity.
  template <class T>
  void write(const std::string& name, const T& value) {
    DatasetSink([this](const Dataset& dataset, DatasetValues values) {
      write_dataset(dataset, values);
    }).write(name, value);
  }
  void write_dataset(const Dataset& dataset, DatasetValues values);
  /// Sets aside room for values of this rows_checksum(), to be put at the offset that is returned
  /// once the store is closed.
  [[nodiscard]] std::uint64_t reserve(const Dataset& dataset, std::uint64_t checksum);

  /// Throws InputError if the value is missing, damaged or of another kind or shape.
  template <class T>
  [[nodiscard]] T read(const std::string& name) const {
    T value{};
    read_into(name, value);
    return value;
  }

  /// Rows first, first + step, … of a matrix of doubles. Damage is noticed only by verify(), which
  /// takes the rows_checksum() of the whole matrix and throws InputError.
  [[nodiscard]] MatrixD read_unverified_rows(const std::string& name, std::size_t first,
                                             std::size_t step) const;
  void verify(const std::string& name, std::uint64_t checksum) const;

  /// Throws if the file could not be completed, which the destructor cannot report.
  void close();

 private:
  using Shape = std::vector<std::size_t>;

  Store(std::filesystem::path file, std::int64_t id) : file_(std::move(file)), id_(id) {}

  template <class T>
  using RowMajor =
      Eigen::Matrix<typename T::Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  template <class T>
  void read_into(const std::string& name, T& value) const {
    if constexpr (Record<T>) {
      T::fields(value, [&](const char* key, auto& field) { read_into(name + '/' + key, field); });
    } else if constexpr (DenseArray<T>) {
      read_dense(name, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = read_strings(name, {}).front();
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      value = read_strings(name, {Eigen::Dynamic});
    } else if constexpr (std::is_arithmetic_v<T>) {
      shape_of(name, {});
      read_numbers(name, store_element_of<T>(), &value);
    } else {
      value.resize(shape_of(name, {Eigen::Dynamic})[0]);
      read_numbers(name, store_element_of<typename T::value_type>(), value.data());
    }
  }

  template <class T>
  void read_dense(const std::string& name, T& array) const {
    constexpr StoreElement element = store_element_of<typename T::Scalar>();
    if constexpr (T::IsVectorAtCompileTime) {
      array.resize(shape_of(name, {T::SizeAtCompileTime})[0]);
      read_numbers(name, element, array.data());
    } else {
      const Shape shape = shape_of(name, {T::RowsAtCompileTime, T::ColsAtCompileTime});
      if constexpr (T::IsRowMajor) {
        array.resize(shape[0], shape[1]);
        read_numbers(name, element, array.data());
      } else {
        array = read<RowMajor<T>>(name);
      }
    }
  }

  /// Returns the identifier of a new dataset, whose groups it makes as needed.
  [[nodiscard]] std::int64_t create_dataset(const Dataset& dataset, std::int64_t properties);
  /// Throws unless the dataset's extents are as `expected`, in which Eigen::Dynamic stands for any.
  Shape shape_of(const std::string& name, const std::vector<int>& expected) const;
  void read_numbers(const std::string& name, StoreElement element, void* values) const;
  [[nodiscard]] std::vector<std::string> read_strings(const std::string& name,
                                                      const std::vector<int>& expected) const;

  std::filesystem::path file_;
  std::int64_t id_;           // HDF5's hid_t; negative once closed.
  std::string last_created_;  // Its groups need not be looked for again.
};

}  // namespace morphvq
