#include <omp.h>

#include "kernels/network_convolution_case.hpp"
#include "support/devices.hpp"

namespace morphvq::reference {
namespace {

TEST(Convolution, GivesTheSameBitsOnAnyNumberOfThreads) {
  ConvolutionCase serial(700, 30000, 5);
  ConvolutionCase threaded = serial;
  const int threads = omp_get_max_threads();
  for_each_device([&](kernels::Device& device) {
    omp_set_num_threads(1);
    serial.run(device);
    omp_set_num_threads(3);
    threaded.run(device);
    omp_set_num_threads(threads);
    EXPECT_EQ(serial.y, threaded.y);
    EXPECT_EQ(serial.d_x, threaded.d_x);
    EXPECT_EQ(serial.d_radial, threaded.d_radial);
  });
}

}  // namespace
}  // namespace morphvq::reference
