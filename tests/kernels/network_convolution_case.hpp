#pragma once
#include "kernels/network_arrays.hpp"
#include "kernels/network_reference.hpp"
#include "support/random_arrays.hpp"

namespace morphvq::reference {

inline Matrix random_features(Index points, Index channels, Random& random) {
  return random_matrix(points * kernels::feature_planes, channels, random);
}

/// Random inputs for a convolution, and what run() makes of them, forward and backward.
struct ConvolutionCase {
  ConvolutionCase(int points, int extra_pairs, Index channels, Random random = {1, "convolution"})
      : discs(points, extra_pairs, random),
        x(random_features(points, channels, random)),
        d_y(random_features(points, channels, random)),
        residual(random_features(points, channels, random)),
        radial(random_matrix(channels * 4 * kernels::rings, channels, random)),
        phase(3 * random_matrix(channels * 4, channels, random)) {}

  void run(kernels::Device& device) {
    kernels::NetworkKernels& network = device.network();
    DeviceArrays on(device);
    const kernels::Filter filter{static_cast<int>(x.cols()), on.input(radial), on.input(phase)};
    const std::size_t size = kernels::filter_size(x.cols());
    float* forward = on.scratch(size);
    float* adjoint = on.scratch(size);
    float* d_filter = on.input(std::vector<float>(size));
    network.expand_filter(filter, forward, adjoint);
    const kernels::Convolution layer{
        {discs.view().points, discs.view().edges, on.input(discs.starts), on.input(discs.links),
         on.input(discs.angles), on.input(discs.areas), on.input(discs.inverse_disc_areas)},
        filter.channels,
        forward,
        adjoint};
    network.convolve(layer, on.input(x), nullptr, on.output(y, x.rows(), x.cols()));
    network.convolve(layer, on.input(x), on.input(d_y),
                     on.output(y_plus_residual, x.rows(), x.cols()));
    float* gradient = on.updated(d_x = residual);
    network.convolve_backward(layer, on.input(x), on.input(d_y), gradient, gradient, d_filter);
    network.expand_filter_backward(filter, d_filter, on.updated(d_radial = radial),
                                   on.updated(d_phase = phase));
    on.fetch();
    d_x -= residual;
    d_radial -= radial;
    d_phase -= phase;
  }

  RandomDiscs discs;
  Matrix x, d_y, residual, radial, phase;
  Matrix y, y_plus_residual, d_x, d_radial, d_phase;
};

}  // namespace morphvq::reference
