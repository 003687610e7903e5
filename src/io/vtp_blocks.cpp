#include "vtp_blocks.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <utility>
#include <vector>

namespace morphvq {
namespace {

/// Hands out stored bytes in order, raw or from base64.
class StoredBytes {
 public:
  StoredBytes(std::string_view stored, const VtpEncoding& encoding)
      : rest_(stored), encoding_(encoding) {}

  std::string take(std::uint64_t count) {
    if (count > decoded_.size() + rest_.size()) throw MeshFault::less_than_declared();
    if (!encoding_.is_base64) return {std::exchange(rest_, rest_.substr(count)).data(), count};
    while (decoded_.size() < count) decode_group();
    std::string bytes = std::exchange(decoded_, decoded_.substr(count));
    bytes.resize(count);
    return bytes;
  }

  std::uint64_t take_size() {
    if (encoding_.has_wide_headers)
      return load_number<std::uint64_t>(take(8).data(), encoding_.order);
    return load_number<std::uint32_t>(take(4).data(), encoding_.order);
  }

 private:
  /// Any group of four digits may be padded, as a header and its data are encoded separately.
  void decode_group() {
    std::uint32_t bits = 0;
    unsigned padding = 0;
    for (int digit = 0; digit < 4; ++digit) {
      while (!rest_.empty() && static_cast<unsigned char>(rest_.front()) <= ' ') {
        rest_.remove_prefix(1);
      }
      if (rest_.empty()) throw MeshFault::less_than_declared();
      padding += rest_.front() == '=' ? 1 : 0;
      bits = bits << 6U | digit_value(rest_.front());
      rest_.remove_prefix(1);
    }
    for (unsigned byte = 0; byte + padding < 3; ++byte) {
      decoded_.push_back(static_cast<char>(bits >> (16 - 8 * byte)));
    }
  }

  static std::uint32_t digit_value(char digit) {
    if (digit >= 'A' && digit <= 'Z') return digit - 'A';
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9') return digit - '0' + 52;
    if (digit == '+') return 62;
    if (digit == '/') return 63;
    if (digit == '=') return 0;
    throw MeshFault("an array is not valid base64", "Copy or export the file again.");
  }

  std::string_view rest_;
  VtpEncoding encoding_;
  std::string decoded_;
};

void check_array_size(double claimed, std::size_t most) {
  if (claimed <= static_cast<double>(most)) return;
  throw MeshFault(
      fmt::format("an array claims {:.0f} bytes, far more than the mesh's counts need", claimed));
}

void append_inflated(const std::string& packed, std::uint64_t size, std::string& bytes) {
  constexpr std::uint64_t best_ratio_of_zlib = 1032;
  if (size <= best_ratio_of_zlib * packed.size()) {
    bytes.resize(bytes.size() + size);
    uLongf inflated = size;
    const int status = uncompress(reinterpret_cast<Bytef*>(&bytes[bytes.size() - size]), &inflated,
                                  reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    if (status == Z_OK && inflated == size) return;
  }
  throw MeshFault(fmt::format("a compressed block does not hold the {} bytes that it claims", size),
                  "Copy or export the file again.");
}

std::string inflate_blocks(StoredBytes& stored, std::size_t most) {
  const std::uint64_t blocks = stored.take_size();
  const std::uint64_t full_size = stored.take_size();
  std::uint64_t last_size = stored.take_size();
  if (blocks == 0) return {};
  if (last_size == 0) last_size = full_size;
  check_array_size(static_cast<double>(blocks - 1) * static_cast<double>(full_size) +
                       static_cast<double>(last_size),
                   most);
  std::vector<std::uint64_t> packed_sizes;
  while (packed_sizes.size() < blocks) packed_sizes.push_back(stored.take_size());
  std::string bytes;
  for (std::uint64_t block = 0; block < blocks; ++block) {
    append_inflated(stored.take(packed_sizes[block]), block + 1 < blocks ? full_size : last_size,
                    bytes);
  }
  return bytes;
}

}  // namespace

std::string decode_vtp_array(std::string_view stored, const VtpEncoding& encoding,
                             std::size_t most) {
  StoredBytes bytes(stored, encoding);
  if (encoding.is_compressed) return inflate_blocks(bytes, most);
  const std::uint64_t size = bytes.take_size();
  check_array_size(static_cast<double>(size), most);
  return bytes.take(size);
}

}  // namespace morphvq
