#pragma once
#include <Eigen/Core>
#include <vector>

namespace morphvq {

using Index = Eigen::Index;

/// Bulk data is single precision and row-major, one row a point, as the kernels expect.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXf;
/// A Matrix, or a block of one, without a copy.
using MatrixView = Eigen::Ref<const Matrix>;

/// Decompositions, statistics and coordinates in a file's own frame are double precision.
using MatrixD = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using VectorD = Eigen::VectorXd;
using Points = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;
using Point = Eigen::RowVector3d;

using Indices = std::vector<int>;

}  // namespace morphvq
