#include <gmock/gmock.h>

#include <Eigen/Geometry>
#include <cmath>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/stats/labels.hpp"
#include "morphvq/study/atlas.hpp"
#include "morphvq/study/distinctive_functions.hpp"
#include "morphvq/study/normal_offsets.hpp"
#include "support/random_arrays.hpp"
#include "support/scratch_folder.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

Indices labels_in_turn(int rows, int groups) {
  Indices labels(rows);
  for (int row = 0; row < rows; ++row) labels[row] = row % groups;
  return labels;
}

LabelPermutations free_shuffles(const Indices& labels, std::uint64_t seed = 0) {
  return {labels, first_indices(std::ssize(labels)), seed};
}

/// The textbook's F of each column.
Eigen::ArrayXd one_way_f(const Matrix& measures, const Indices& labels) {
  const MatrixD values = measures.cast<double>();
  const double groups = label_count(labels);
  const Eigen::ArrayXd total = (values.rowwise() - values.colwise().mean()).colwise().squaredNorm();
  const Eigen::ArrayXd within = centred_by(labels, values).colwise().squaredNorm();
  return (total - within) / (groups - 1) / (within / (static_cast<double>(values.rows()) - groups));
}

Vector p_values_by_largest_f(const Matrix& measures, const LabelPermutations& labels, int count) {
  const Eigen::ArrayXd observed = one_way_f(measures, labels(0));
  Eigen::ArrayXf reaching = Eigen::ArrayXf::Zero(observed.size());
  for (int k = 0; k <= count; ++k) {
    reaching += (observed <= one_way_f(measures, labels(k)).maxCoeff()).cast<float>();
  }
  return reaching / static_cast<float>(count + 1);
}

Matrix random_symmetric_rows(int rows, int size, Random& random) {
  Matrix flattened(rows, size * size);
  for (auto row : flattened.rowwise()) {
    const Matrix M = random_matrix(size, size, random);
    row = (M + M.transpose()).reshaped();
  }
  return flattened;
}

TEST(VertexTests, AgreeWithTheLargestFOfAnAnalysisOfVariance) {
  Random random(1, "measures");
  for (const int groups : {2, 3}) {
    const Indices labels = labels_in_turn(23, groups);
    Matrix measures = random_matrix(23, 40, random) * Vector::LinSpaced(40, 1, 50).asDiagonal();
    for (int row = 0; row < 23; row += groups) measures(row, 0) += 3;
    const auto test = groups == 2 ? test_two_means : test_group_means;
    const VertexTest result = test(Communicator::self(), measures, free_shuffles(labels), 110);
    EXPECT_LT(
        (result.p_values - p_values_by_largest_f(measures, free_shuffles(labels), 110)).norm(),
        1e-6);
    EXPECT_FLOAT_EQ(result.p_values[0], 1.0F / 111);
    const MatrixD means = means_by(labels, measures.cast<double>());
    const Eigen::ArrayXd F = one_way_f(measures, labels);
    const VectorD effect =
        groups == 2 ? VectorD(means.row(0) - means.row(1)) : VectorD(2 * F / (2 * F + 20));
    EXPECT_TRUE(result.values.cast<double>().isApprox(effect, 1e-4));
  }
}

/// The groups' share of what the covariate leaves, from regressions within the groups.
Eigen::ArrayXd ancova_share(const MatrixD& Y, const MatrixD& z, const Indices& labels) {
  const auto left = [&](const Indices& groups) -> Eigen::ArrayXd {
    const MatrixD within = centred_by(groups, Y);
    const VectorD unit = centred_by(groups, z).col(0).normalized();
    return within.colwise().squaredNorm() - unit.transpose().lazyProduct(within).cwiseAbs2();
  };
  return 1 - left(labels) / left(Indices(labels.size(), 0));
}

TEST(VertexTests, AgreeWithAnAnalysisOfCovarianceWhereGroupsDifferInTheCovariate) {
  Random random(4, "measures");
  for (const int groups : {2, 3}) {
    const LabelPermutations labels = free_shuffles(labels_in_turn(24, groups));
    Matrix z = 0.2F * random_matrix(24, 1, random);
    for (int row = 0; row < 24; row += groups) z(row, 0) += 1;
    Matrix measures = 0.01F * random_matrix(24, 30, random);
    measures.colwise() += 5 * z.col(0);
    for (int row = 0; row < 24; row += groups) measures(row, 0) += 3;
    z.array() -= z.mean();
    const VertexTest test =
        test_adjusted_means(Communicator::self(), measures, z.normalized(), labels, 99);

    const auto share = [&](int k) {
      return ancova_share(measures.cast<double>(), z.cast<double>(), labels(k));
    };
    Eigen::ArrayXf reaching = Eigen::ArrayXf::Zero(30);
    for (int k = 0; k <= 99; ++k) reaching += (share(0) <= share(k).maxCoeff()).cast<float>();
    EXPECT_LT((test.p_values.array() - reaching / 100).abs().maxCoeff(), 0.011);
    EXPECT_LT(test.p_values[0], 0.025F);  // One shuffle happens to keep the first of three groups.
    EXPECT_NEAR(test.values[0], groups == 2 ? 3 : share(0)[0], 0.05);
    EXPECT_NEAR(test.values[1], groups == 2 ? 0 : share(0)[1], groups == 2 ? 0.05 : 1e-3);
  }
}

TEST(VertexTests, FindNothingInMeasuresThatDoNotVary) {
  const LabelPermutations labels = free_shuffles(labels_in_turn(8, 2));
  const Communicator comm = Communicator::self();
  const Distortions same = area_distortions(Matrix::Ones(8, 9), Matrix::Ones(5, 3));
  for (const VertexTest& test : {test_two_means(comm, Matrix::Ones(8, 5), labels, 19),
                                 test_group_means(comm, Matrix::Ones(8, 5), labels, 19),
                                 distinctive_between(comm, same, first_indices(8), labels, 19)}) {
    EXPECT_EQ(test.values, Vector::Zero(5));
    EXPECT_EQ(test.p_values, Vector::Ones(5));
  }
}

TEST(VertexTests, RandomHalvesLightUpAtTheStatedRateEvenWithRepeatScans) {
  constexpr int trials = 600;
  Indices individual(32);
  for (int row = 0; row < 32; ++row) individual[row] = row % 16;
  int offsets_lit = 0;
  int distinctive_lit = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Random random(2, "halves", trial);
    const LabelPermutations labels(labels_in_turn(32, 2), individual, trial);
    const Matrix measures = random_matrix(16, 60, random)(individual, Eigen::all);
    const Matrix operators = random_symmetric_rows(16, 4, random)(individual, Eigen::all);
    const auto lit = [](const VertexTest& t) { return t.p_values.minCoeff() <= heat_map_level; };
    offsets_lit += lit(test_two_means(Communicator::self(), measures, labels, 39));
    distinctive_lit += lit(distinctive_between(
        Communicator::self(), area_distortions(operators, random_matrix(30, 4, random)),
        first_indices(32), labels, 39));
  }
  // Binomial, with a standard deviation of 5.3.
  EXPECT_NEAR(offsets_lit, 0.05 * trials, 16);
  EXPECT_NEAR(distinctive_lit, 0.05 * trials, 16);
}

TEST(DistinctiveFunctions, FollowTheirFormula) {
  constexpr int m = 6;
  Random random(3, "operators");
  const Indices labels = labels_in_turn(11, 2);
  const Matrix operators = random_symmetric_rows(11, m, random);
  const Matrix functions = random_matrix(20, m, random);
  const MatrixD means = means_by(labels, operators.cast<double>());
  const MatrixD residuals = centred_by(labels, operators.cast<double>());
  const auto squared = [](const auto& row) -> MatrixD {
    const MatrixD D = row.eval().reshaped(m, m);
    return D.lazyProduct(D);
  };
  MatrixD E = squared(means.row(0) - means.row(1));
  for (int row = 0; row < 11; ++row) E -= squared(residuals.row(row)) / (row % 2 == 0 ? 30 : 20);
  const SymmetricEigen eigen = symmetric_eigen(E);
  const VectorD expected =
      functions.cast<double>().lazyProduct(eigen.vectors).cwiseAbs2() * eigen.values.cwiseMax(0);
  ASSERT_GT(expected.norm(), 0);
  const VertexTest test =
      distinctive_between(Communicator::self(), area_distortions(operators, functions),
                          first_indices(11), free_shuffles(labels), 1);
  EXPECT_TRUE(test.values.cast<double>().isApprox(expected, 1e-4));
}

TEST(DistinctiveFunctions, PaintTheSquaredGradientForAngles) {
  // The symmetric operators are ±(e₁ e₂ᵀ + e₂ e₁ᵀ), so S = 2 I, and the functions' slopes are 3 and
  // 5: everywhere 2 (3² / λ₁ + 5² / λ₂).
  const TriangleMesh plane = flat_grid(5);
  Matrix functions = Matrix::Ones(plane.vertices.rows(), 3);
  functions.col(1) = 3 * plane.vertices.col(0).cast<float>();
  functions.col(2) = (3 * plane.vertices.col(0) + 4 * plane.vertices.col(1)).cast<float>();
  Matrix differences = Matrix::Zero(2, 9);
  differences.col(5) << 2, -2;
  differences.col(7) << 0.5, -0.5;
  const Vector painted = distinctive_within(
      conformal_distortions(differences, functions, plane, Eigen::Vector3f(0, 1, 4)), {0, 1});
  EXPECT_TRUE(painted.isConstant(2 * (9 + 25 / 4.0F), 1e-4F));
}

TEST(NormalOffsets, KeepABumpWhereItIs) {
  TriangleMesh mean = icosphere(3);
  mean.vertices *= Eigen::Vector3d(0.4, 0.3, 0.2).asDiagonal();
  const Point site = mean.vertices.row(0);
  const VectorD bump =
      0.03 * (-(mean.vertices.rowwise() - site).rowwise().squaredNorm() / 0.01).array().exp();
  const Points bumped = mean.vertices + bump.asDiagonal() * vertex_normals(mean);
  const Eigen::Matrix3d turn = Eigen::AngleAxisd(0.01, Eigen::Vector3d::UnitY()).matrix();
  const Points moved = (0.99 * bumped * turn).rowwise() + Point(0.004, 0, -0.003);
  // Least squares would be out by a tenth of the bump's height.
  EXPECT_LT((NormalOffsets(mean)(moved.cast<float>()).cast<double>() - bump).cwiseAbs().maxCoeff(),
            0.02 * 0.03);
}

/// Ellipsoids in slightly different poses, whose long axes are 0.3 (1 + 0.05 score).
void write_ellipsoids(const std::filesystem::path& file, const VectorD& scores) {
  const TriangleMesh sphere = icosphere(2);
  const Matrix embedding = sphere.vertices.cast<float>();
  Store store = Store::create(file);
  store.write("limit_shape/panel_specimens", Indices{2});
  store.write("limit_shape/spectrum", Vector(Eigen::Vector3f(0, 1, 2)));
  for (int i = 0; i < scores.size(); ++i) {
    const Eigen::Vector3d axes(0.3 * (1 + 0.05 * scores[i]), 0.3, 0.3);
    const Eigen::Matrix3d turn =
        Eigen::AngleAxisd(0.2 * (i - 2), Eigen::Vector3d::UnitZ()).matrix();
    store.write(specimen_path(i, "surface/mesh"),
                TriangleMesh{sphere.vertices * axes.asDiagonal() * turn, sphere.faces});
    store.write(specimen_path(i, "surface/embedding"), embedding);
    store.write(specimen_path(i, "basis/vectors"), embedding);
    const Matrix I = Matrix::Identity(3, 3);
    store.write(specimen_path(i, "variables"), SpecimenVariables{I, I, I, I, I});
  }
  store.close();
}

TEST(Atlas, HasTheMeansAndTheModeOfStretchedSpheres) {
  const ScratchFolder folder;
  const VectorD scores{{-1, 1, 0, 4, 4, 9}};
  write_ellipsoids(folder / "analysis.h5", scores);
  Study study;
  study.names.resize(6);
  study.studied = {1, 2, 3, 4};
  study.reference = {0, 1, 2};
  study.groups = {"a/b", "A B"};
  study.group = {-1, 0, 0, 1, 1, -1};
  study.individual = first_indices(6);
  study.morphospaces = {{"dense", first_indices(6), {7 * scores, VectorD::Ones(1)}}};
  study.permutations = 19;
  Findings findings;
  const Atlas atlas = build_atlas(Communicator::self(), kernels::cpu_device(),
                                  Store::open(folder / "analysis.h5"), study, findings);

  const auto elongation = [](const Points& p) { return p.col(0).norm() / p.col(1).norm(); };
  EXPECT_NEAR(elongation(atlas.mean.vertices), 1, 1e-3);
  EXPECT_NEAR(elongation(atlas.group_means.at(0)), 1.025, 1e-3);
  EXPECT_NEAR(elongation(atlas.group_means.at(1)), 1.2, 1e-3);
  const Matrix& mode = atlas.modes.at(0).displacements.at(0);
  EXPECT_NEAR(elongation(atlas.mean.vertices + mode.cast<double>()), 1.05, 1e-3);
  ASSERT_EQ(atlas.heat_maps.size(), 6U);
  EXPECT_EQ(atlas.heat_maps[3].file_stem, "offset_A_B_vs_a_b");
  // Two against two can be arranged in three ways only.
  EXPECT_THAT(findings.headlines, testing::ElementsAre(testing::HasSubstr("At no single place")));
}

TEST(Atlas, HeatMapsLeaveOutTheCovariatesThatPrecedeTheGroups) {
  const ScratchFolder folder;
  const VectorD scores{{0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75}};
  write_ellipsoids(folder / "analysis.h5", scores);
  Study study;
  study.names.resize(8);
  study.studied = study.reference = study.individual = first_indices(8);
  study.group_by = "kind";
  study.groups = {"a", "b"};
  study.group = {0, 0, 0, 1, 0, 1, 1, 1};
  study.permutations = 19;
  const auto difference = [&](const char* model, const VectorD& log_sizes) {
    study.model = parse_formula(model).terms;
    study.centroid_sizes.clear();
    for (const double size : log_sizes) study.centroid_sizes.push_back(std::exp(size));
    Findings findings;
    const Atlas atlas = build_atlas(Communicator::self(), kernels::cpu_device(),
                                    Store::open(folder / "analysis.h5"), study, findings);
    return atlas.heat_maps.at(3).values.norm();
  };
  const float whole = difference("kind", scores);
  ASSERT_GT(whole, 1);
  // The stretch is linear in the score, and the offsets nearly so.
  EXPECT_LT(difference("size + kind", scores), 0.05 * whole);
  EXPECT_EQ(difference("kind + size", scores), whole);
  EXPECT_NEAR(difference("size + kind", VectorD::Ones(8)), whole, 1e-3 * whole);
}

}  // namespace
}  // namespace morphvq
