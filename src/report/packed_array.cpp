#include "packed_array.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <cmath>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <vector>

namespace morphvq {
namespace {

using Octets = std::vector<unsigned char>;

void append_varint(Octets& bytes, long value) {
  auto zigzag = static_cast<std::uint64_t>(value < 0 ? -2 * value - 1 : 2 * value);
  for (; zigzag >= 128; zigzag /= 128) bytes.push_back(128 + zigzag % 128);
  bytes.push_back(zigzag);
}

Octets deflated(const Octets& bytes) {
  uLongf size = compressBound(bytes.size());
  Octets packed(size);
  if (compress(packed.data(), &size, bytes.data(), bytes.size()) != Z_OK) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

std::string to_base64(const Octets& bytes) {
  Octets text(4 * (bytes.size() / 3 + 1) + 1);
  const int size = EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
}

}  // namespace

PackedArray pack_array(const MatrixD& values, double step) {
  constexpr double most_steps = 1 << 29;  // The page decodes differences in 32 bits.
  if (!(values.array().abs() < most_steps * step).all()) {
    throw std::domain_error("a value for the report is not finite, or is too large to store");
  }
  Octets bytes;
  bytes.reserve(2 * values.size());
  for (const auto column : values.colwise()) {
    long above = 0;
    for (const double value : column) {
      const long level = std::lrint(value / step);
      append_varint(bytes, level - above);
      above = level;
    }
  }
  return {static_cast<int>(values.rows()), static_cast<int>(values.cols()), step,
          to_base64(deflated(bytes))};
}

PackedArray pack_in_levels(const MatrixD& values, int levels) {
  const double largest = values.size() > 0 ? values.cwiseAbs().maxCoeff() : 0;
  return pack_array(values, largest > 0 ? largest / levels : 1);
}

}  // namespace morphvq
