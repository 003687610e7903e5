#include <gtest/gtest.h>

#include "morphvq/parallel/communicator.hpp"
#include "morphvq/parallel/threads.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const morphvq::MpiSession session;
  morphvq::configure_threads(morphvq::Communicator::world(), 0);
  return RUN_ALL_TESTS();
}
