#pragma once
#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "kernels/map_kernels.hpp"

namespace morphvq::kernels {

/// A batch's clouds, each once, so that one that is in many pairs is prepared only once.
struct DistinctClouds {
  struct Entry {
    Cloud cloud;
    int dimensions;
  };

  explicit DistinctClouds(std::span<const NearestSearch> batch) {
    std::map<std::tuple<const float*, int, int>, std::size_t> places;
    for (const NearestSearch& search : batch) {
      for (const Cloud& cloud : {search.first, search.second}) {
        const auto [place, is_new] =
            places.try_emplace({cloud.points, cloud.count, search.dimensions}, entries.size());
        if (is_new) entries.push_back({cloud, search.dimensions});
        of_side.push_back(place->second);
      }
    }
  }

  std::vector<Entry> entries;
  std::vector<std::size_t> of_side;  ///< The entries of each search's first and second clouds.
};

}  // namespace morphvq::kernels
