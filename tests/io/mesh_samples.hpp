#pragma once
#include <algorithm>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

namespace morphvq {

struct MeshSample {
  std::string name;
  std::string bytes;
};

template <class T>
std::string bytes_of(std::endian order, const std::vector<T>& values) {
  std::string bytes;
  for (const T value : values) {
    std::string one(reinterpret_cast<const char*>(&value), sizeof(T));
    if (order != std::endian::native) std::reverse(one.begin(), one.end());
    bytes += one;
  }
  return bytes;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace morphvq
