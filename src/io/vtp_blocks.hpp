#pragma once
#include <bit>
#include <string>
#include <string_view>

#include "binary_number.hpp"

namespace morphvq {

/// How one of VTK's XML files stores the bytes of an array.
struct VtpEncoding {
  std::endian order = std::endian::little;
  bool has_wide_headers = false;  ///< Sizes take 64 bits rather than 32.
  bool is_compressed = false;
  bool is_base64 = false;
};

/// The bytes of the array at the start of `stored`: after its size or, if it is compressed, after
/// the table of its zlib blocks. Throws MeshFault, before decoding anything if the array claims
/// over `most` bytes or more than `stored` could yield.
[[nodiscard]] std::string decode_vtp_array(std::string_view stored, const VtpEncoding& encoding,
                                           std::size_t most);

}  // namespace morphvq
