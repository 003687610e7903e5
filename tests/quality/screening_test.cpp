#include <gmock/gmock.h>

#include "morphvq/mesh/geometry.hpp"
#include "morphvq/quality/pose_search.hpp"
#include "morphvq/quality/verdict.hpp"
#include "support/bones.hpp"
#include "support/random_arrays.hpp"
#include "support/shapes.hpp"

namespace morphvq {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

OrientedSamples samples_of(const TriangleMesh& mesh) {
  const TriangleMesh ordered = in_farthest_point_order(mesh);
  return {((ordered.vertices.rowwise() - surface_centroid(mesh)) / std::sqrt(surface_area(mesh)))
              .cast<float>(),
          vertex_normals(ordered).cast<float>()};
}

/// The points on one side of a plane, centred and scaled as if they were a whole bone.
OrientedSamples fragment_of(const OrientedSamples& bone, float cut) {
  Indices kept;
  for (int i = 0; i < bone.positions.rows(); ++i) {
    if (bone.positions(i, 0) < cut) kept.push_back(i);
  }
  const Matrix points = bone.positions(kept, Eigen::all);
  const float share = static_cast<float>(kept.size()) / static_cast<float>(bone.positions.rows());
  return {(points.rowwise() - points.colwise().mean()) / std::sqrt(share),
          bone.normals(kept, Eigen::all)};
}

ShapeTable<OrientedSamples> sound_bones(int count) {
  ShapeTable<OrientedSamples> bones;
  for (int index = 0; index < count; ++index)
    bones.push_back(samples_of(posed_bone(index, 1500, 4).mesh));
  return bones;
}

Screening screened(const ShapeTable<OrientedSamples>& all) {
  const Communicator comm = Communicator::world();
  ShapeTable<OrientedSamples> mine(all.size());
  for (const int shape : owned_shapes(comm, all.size())) mine[shape] = all[shape];
  return screen_collection(comm, std::move(mine), ignore_progress);
}

TEST(DistributedScreening, NamesEachKindOfStrayAndNoSoundBone) {
  constexpr int sound = 15;
  ShapeTable<OrientedSamples> bones = sound_bones(sound + 2);
  bones[sound] = fragment_of(bones[sound], 0.08F);
  for (Matrix* field : {&bones[sound + 1].positions, &bones[sound + 1].normals}) {
    field->col(0).swap(field->col(2));  // A quarter turn.
    field->col(0) *= -1;
  }
  TriangleMesh rod = icosphere(4);
  rod.vertices.col(0) *= 5;
  bones.push_back(samples_of(rod));
  bones.push_back(samples_of(posed_bone(3, 2500, 4).mesh));

  const Screening screening = screened(bones);
  const std::vector<Verdict> verdicts = judge_misfits(screening.misfits);
  EXPECT_THAT(verdicts[sound].fault, HasSubstr("lacks a part"));
  EXPECT_THAT(verdicts[sound + 1].fault, HasSubstr("wrongly posed"));
  EXPECT_THAT(verdicts[sound + 2].fault, HasSubstr("another bone"));
  EXPECT_THAT(screening.duplicates[sound + 3], ElementsAre(3));
  EXPECT_THAT(verdicts[sound + 3].fault, IsEmpty());
  for (int shape = 0; shape < sound; ++shape) {
    EXPECT_LT(verdicts[shape].misfit, 1.5) << shape;
    EXPECT_EQ(screening.duplicates[shape].size(), shape == 3 ? 1 : 0) << shape;
  }
}

TEST(DistributedScreening, RepeatScansDoNotMakeASingleScanLookAstray) {
  const ShapeTable<OrientedSamples> originals = sound_bones(6);
  ShapeTable<OrientedSamples> bones = originals;
  for (int copy = 0; copy < 2; ++copy)
    bones.insert(bones.end(), originals.begin() + 1, originals.end());
  for (const Verdict& verdict : judge_misfits(screened(bones).misfits)) {
    EXPECT_THAT(verdict.fault, IsEmpty());
  }
}

TEST(Screening, CopiesOfOneBoneAloneAreAllOrdinary) {
  const Screening screening = screened(ShapeTable<OrientedSamples>(3, sound_bones(1).front()));
  EXPECT_THAT(screening.duplicates[0], ElementsAre(1, 2));
  for (const Verdict& verdict : judge_misfits(screening.misfits)) EXPECT_EQ(verdict.misfit, 1);
}

TEST(PoseSearch, FindsThePlaceOfATurnedAndMirroredFragmentAndLeavesASoundBone) {
  const ShapeTable<OrientedSamples> bones = sound_bones(4);
  const std::vector references(bones.begin(), bones.begin() + 3);
  Random random(1, "fragment");
  const Eigen::Matrix3d wrong = -random_rotation(random);
  OrientedSamples fragment = fragment_of(bones[3], 0.08F);
  fragment.positions *= wrong.cast<float>();
  fragment.normals *= wrong.cast<float>();
  const auto found = find_better_pose(fragment, references, Mirroring::consider);
  // Within 15 degrees, as the references are other bones.
  EXPECT_GT((wrong * found.value_or(Eigen::Matrix3d::Zero())).trace(), 1 + 2 * std::cos(0.26));
  EXPECT_FALSE(find_better_pose(bones[3], references, Mirroring::consider));
}

TEST(Overlay, AFragmentSettlesOnItsOwnBone) {
  const OrientedSamples bone = sound_bones(1).front();
  const Overlay overlay = lay_onto(fragment_of(bone, 0.08F), bone);
  // Its points are the bone's own, a thirtieth apart.
  EXPECT_LT(overlay.gap, 5e-4);
  EXPECT_GT(overlay.from_other.maxCoeff(), 0.1);
}

}  // namespace
}  // namespace morphvq
