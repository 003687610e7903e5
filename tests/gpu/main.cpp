#include <gtest/gtest.h>

#include <iostream>

#include "kernels/cuda/cuda_device.hpp"

int main(int argc, char** argv) {
  constexpr int exit_skipped = 77;
  testing::InitGoogleTest(&argc, argv);
  const morphvq::kernels::GpuCensus census = morphvq::kernels::find_gpus();
  if (census.count == 0) {
    std::cerr << "No test was run: " << census.why_none << ".\n";
    return census.is_faulty ? EXIT_FAILURE : exit_skipped;
  }
  std::cout << "On " << morphvq::kernels::cuda_device(0).name() << "\n";
  return RUN_ALL_TESTS();
}
