#include "morphvq/pipeline/settings.hpp"

#include <gmock/gmock.h>

#include "support/input_error.hpp"
#include "support/scratch_folder.hpp"

namespace morphvq {
namespace {

TEST(Settings, EveryPresetIsValidAndSurvivesItsOwnFile) {
  const ScratchFolder folder;
  for (const char* name : {"default", "fast", "paper"}) {
    Settings settings = preset_settings(name);
    EXPECT_THAT(problems(settings), testing::IsEmpty());
    settings.registration.weights.curvature = 1.0 / 3;
    settings.network.widths[1] = 40;
    const Settings read = read_settings(folder.write("s.toml", to_toml(settings)), std::nullopt);
    EXPECT_EQ(read.registration.weights.curvature, 1.0 / 3);
    EXPECT_EQ(to_toml(read), to_toml(settings));
  }
}

TEST(Settings, AFileChangesOnlyWhatItNames) {
  const ScratchFolder folder;
  const Settings read = read_settings(folder.write("s.toml", "zoomout.step = 5\n"), "paper");
  Settings expected = preset_settings("paper");
  expected.zoomout.step = 5;
  EXPECT_EQ(to_toml(read), to_toml(expected));
}

TEST(Settings, FixedDescriptorsAreNeededExactlyWhereNothingElseMakesMaps) {
  const auto names_them = testing::ElementsAre(testing::HasSubstr("fixed_descriptors"));
  Settings settings = preset_settings("fast");
  settings.fixed_descriptors = "wks";
  EXPECT_THAT(problems(settings), names_them);
  settings.anchored = false;
  EXPECT_THAT(problems(settings), testing::IsEmpty());
  for (const char* other : {"none", "shot"}) {
    settings.fixed_descriptors = other;
    EXPECT_THAT(problems(settings), names_them);
  }
}

TEST(Settings, ValuesOfAnotherKindAndClashingPresetsAreRefused) {
  const ScratchFolder folder;
  for (const char* text :
       {"learn = 1", "seed = true", "seed = 1.5", "seed = 99999999999", "zoomout = 3",
        "network.points = [1, 'a']", "preset = 'paper'", "seed ="}) {
    EXPECT_THAT(input_error_of([&] { return read_settings(folder.write("s.toml", text), "fast"); }),
                testing::HasSubstr("s.toml"))
        << text;
  }
}

}  // namespace
}  // namespace morphvq
