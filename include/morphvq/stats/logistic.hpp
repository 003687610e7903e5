#pragma once
#include "morphvq/base/matrix.hpp"

namespace morphvq {

/// The (classes, features + 1) weights W, with the intercepts last, that minimise
/// −Σ log softmax(W [x 1]ᵀ)[label] + ½‖W without the intercepts‖². Every class has a row. It is
/// quickest for centred, uncorrelated features.
[[nodiscard]] MatrixD logistic_weights(const MatrixD& features, const Indices& labels);

}  // namespace morphvq
