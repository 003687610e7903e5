#include "morphvq/base/random.hpp"

#include <cmath>
#include <numbers>
#include <unordered_map>

namespace morphvq {

Random::Random(std::uint64_t seed, std::string_view purpose, std::uint64_t item) : state_(seed) {
  for (const char letter : purpose) state_ = bits() ^ static_cast<unsigned char>(letter);
  state_ = bits() ^ item;
  state_ = bits();
}

std::uint64_t Random::bits() {
  std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31U);
}

double Random::uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

int Random::below(int bound) { return static_cast<int>(uniform() * bound); }

std::vector<int> Random::distinct(int count, int bound) {
  // A Fisher-Yates shuffle that stores only the moved entries, so that cost follows `count`.
  std::unordered_map<int, int> moved;
  const auto entry = [&](int place) { return moved.try_emplace(place, place).first->second; };
  std::vector<int> drawn(count);
  for (int i = 0; i < count; ++i) {
    const int place = i + below(bound - i);
    drawn[i] = entry(place);
    moved[place] = entry(i);
  }
  return drawn;
}

}  // namespace morphvq
