#include "morphvq/analysis/pair_map.hpp"

#include <algorithm>
#include <set>

#include "morphvq/base/dense.hpp"
#include "morphvq/maps/embedded_surface.hpp"
#include "morphvq/maps/matches.hpp"
#include "morphvq/mesh/closest_point.hpp"
#include "morphvq/mesh/geometry.hpp"
#include "morphvq/mesh/laplacian.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

std::vector<SurfacePoint> map_original_vertices(kernels::Device& device,
                                                const SpecimenSurface& from,
                                                const SpecimenSurface& to) {
  constexpr Index batch = 16384;
  const SurfaceLocator on_source(from.mesh);
  const SurfaceLocator on_target(to.original);
  const Index count = from.original.vertices.rows();
  std::vector<SurfacePoint> images(count);
  parallel_for((count + batch - 1) / batch, [&](int item) {
    const Index first = item * batch;
    std::vector<SurfacePoint> feet;
    for (Index vertex = first; vertex < std::min(first + batch, count); ++vertex) {
      feet.push_back(on_source.closest(from.frame.to_common(from.original.vertices.row(vertex))));
    }
    const std::vector<SurfacePoint> found =
        locate_in_embedding(device, to.mesh.faces, to.embedding,
                            interpolate_on_faces(from.mesh.faces, from.embedding, feet));
    for (Index i = 0; i < std::ssize(found); ++i) {
      images[first + i] = on_target.closest(to.frame.to_file(position(to.mesh, found[i])));
    }
  });
  return images;
}

}  // namespace

MappedSpecimen read_mapped_specimen(const Store& analysis, int specimen) {
  const Index size =
      analysis.read<Matrix>(specimen_path(specimen, "variables/latent_basis")).rows();
  return {analysis.read<SpecimenSurface>(specimen_path(specimen, "surface")),
          analysis.read<Matrix>(specimen_path(specimen, "basis/vectors")).leftCols(size)};
}

DirectedMap map_specimen(kernels::Device& device, const MappedSpecimen& from,
                         const MappedSpecimen& to) {
  const Faces& faces = from.surface.mesh.faces;
  const Matrix pulled_back = interpolate_on_faces(
      faces, from.basis,
      locate_in_embedding(device, faces, from.surface.embedding, to.surface.embedding));
  const Matrix weighted = lumped_mass(to.surface.mesh).cast<float>().asDiagonal() * pulled_back;
  const Indices p2p = match_clouds(device, from.surface.embedding, to.surface.embedding).p2p_12;
  return {map_original_vertices(device, from.surface, to.surface),
          transposed_product(to.basis, weighted),
          1.0 * std::set(p2p.begin(), p2p.end()).size() / p2p.size()};
}

}  // namespace morphvq
