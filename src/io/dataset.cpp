#include "morphvq/io/dataset.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "morphvq/base/finite.hpp"

namespace morphvq {
namespace {

template <class T>
bool are_finite(DatasetValues values) {
  return all_finite(
      Eigen::Map<const Eigen::VectorX<T>>(reinterpret_cast<const T*>(values.data()),
                                          static_cast<Eigen::Index>(values.size() / sizeof(T))));
}

}  // namespace

std::size_t Dataset::row_bytes() const {
  std::size_t product = element_bytes;
  for (std::size_t axis = 1; axis < shape.size(); ++axis) product *= shape[axis];
  return product;
}

std::uint64_t rows_checksum(DatasetValues rows, std::size_t row_bytes, std::size_t first_row,
                            std::size_t row_step) {
  std::uint64_t sum = 0;
  std::size_t row = first_row;
  for (std::size_t start = 0; start < rows.size(); start += row_bytes, row += row_step) {
    sum += XXH3_64bits_withSeed(&rows[start], row_bytes, row);
  }
  return sum;
}

void DatasetSink::write_strings(const std::string& name, const Shape& shape,
                                const std::vector<std::string>& values) const {
  std::size_t length = 1;
  for (const std::string& value : values) length = std::max(length, value.size());
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(length - value.size(), '\0');
  pass_on({name, shape, StoreElement::text, length}, padded.data());
}

void DatasetSink::pass_on(const Dataset& dataset, const void* values) const {
  const DatasetValues bytes(static_cast<const std::byte*>(values), dataset.bytes());
  if ((dataset.element == StoreElement::float32 && !are_finite<float>(bytes)) ||
      (dataset.element == StoreElement::float64 && !are_finite<double>(bytes))) {
    throw NotFinite(
        fmt::format("{} holds numbers that are not finite, and was not written.", dataset.name));
  }
  take_(dataset, bytes);
}

}  // namespace morphvq
