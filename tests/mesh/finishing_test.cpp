#include <gtest/gtest.h>

#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/creases.hpp"
#include "morphvq/mesh/file_order.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/repair.hpp"
#include "morphvq/mesh/snapping.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

TEST(Snapping, FindsWhatALocatorFindsNearAndFar) {
  const TriangleMesh mesh = torus(0.3, 60);
  const SurfaceLocator locator(mesh);
  Random random(0, "snapping");
  for (const double gap : {0.002, 0.02, 1.0}) {
    const Points points = mesh.vertices(random.distinct(300, 3600), Eigen::all) +
                          gap * random_matrix(300, 3, random).cast<double>();
    const Points snapped = snap_to_surface(mesh, points);
    for (Index i = 0; i < points.rows(); ++i) {
      EXPECT_LT((snapped.row(i) - position(mesh, locator.closest(points.row(i)))).norm(), 1e-7);
    }
  }
  EXPECT_TRUE(snap_to_surface(mesh, mesh.vertices.topRows(1)).isApprox(mesh.vertices.topRows(1)));
}

TEST(Creases, AFoldGoesAndTheRestStays) {
  const TriangleMesh plane = flat_grid(20);
  TriangleMesh bent = plane;
  bent.vertices.col(2) = plane.vertices.col(0).cwiseAbs2();
  EXPECT_EQ(without_new_creases(plane, bent.vertices), bent.vertices);

  TriangleMesh folded = bent;
  folded.vertices(10 * 21 + 10, 1) += 0.12;  // Across two of its neighbours.
  ASSERT_GT(sharp_edge_share(folded), 0);
  folded.vertices = without_new_creases(plane, folded.vertices);
  EXPECT_EQ(sharp_edge_share(folded), 0);
  EXPECT_EQ(folded.vertices.topRows(5 * 21), bent.vertices.topRows(5 * 21));
}

TEST(FileOrder, RestoresTheNumbersOfACleanMeshAfterRepair) {
  const TriangleMesh file = icosphere(2);
  const TriangleMesh restored = in_file_order(repair(file).mesh, file.vertices);
  EXPECT_EQ(restored.vertices, file.vertices);
  EXPECT_EQ(restored.faces, file.faces);

  Points padded(file.vertices.rows() + 3, 3);
  padded << Point::Constant(std::nan("")), Point::Zero(), file.vertices, file.vertices.row(0);
  EXPECT_EQ(in_file_order(repair(file).mesh, padded).faces, file.faces);
}

}  // namespace
}  // namespace morphvq
