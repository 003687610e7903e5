#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstring>
#include <map>
#include <thread>

#include "morphvq/io/file_bytes.hpp"
#include "morphvq/io/mesh_reader.hpp"
#include "morphvq/io/mesh_writer.hpp"
#include "morphvq/parallel/stop.hpp"
#include "morphvq/pipeline/run_folder.hpp"
#include "morphvq/pipeline/run_lock.hpp"
#include "running_job.hpp"
#include "support/distances.hpp"
#include "support/input_error.hpp"

namespace morphvq {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char* small_run = "run bones/meshes --config small.toml -o run";

/// How a line of the log begins.
std::string line_of(const std::string& stage, const std::string& words) {
  return fmt::format("{:<11}{}", stage, words);
}

bool says(const Outcome& outcome, const std::string& words) {
  return outcome.output.find(words) != std::string::npos;
}

bool reused_whole(const Outcome& outcome, const std::string& stage, int specimens) {
  return says(outcome, "already finished") || says(outcome, line_of(stage, "is reused")) ||
         says(outcome, line_of(stage, fmt::format("reuses {0} of {0}", specimens)));
}

const Words& saved_stages() {
  static const Words stages{"prepare", "eigenbasis", "align",   "screen", "register",
                            "learn",   "reregister", "zoomout", "fit"};
  return stages;
}

Words stages_redone(const Outcome& outcome, int specimens) {
  EXPECT_TRUE(ran(outcome));
  Words redone = saved_stages();
  std::erase_if(redone, [&](const auto& stage) { return reused_whole(outcome, stage, specimens); });
  return redone;
}

using Files = std::map<std::string, std::string>;

Files files_in(const fs::path& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_bytes(entry);
  }
  return files;
}

/// Without work in progress.
Files results_in(const fs::path& run) {
  Files files = files_in(run);
  std::erase_if(files, [](const auto& file) {
    return file.first.starts_with("checkpoints/") || file.first.starts_with(".new/");
  });
  return files;
}

/// The names that one side lacks, or has other bytes for.
Words differences(const Files& first, const Files& second) {
  Files all = first;
  all.insert(second.begin(), second.end());
  Words names;
  for (const auto& [name, bytes] : all) {
    if (!first.contains(name) || !second.contains(name) || bytes != second.at(name)) {
      names.push_back(name);
    }
  }
  return names;
}

/// Checkpoints and hidden files count too. Only the timings, which the report shows, may differ.
void expect_same_run(const fs::path& run, const fs::path& fresh) {
  EXPECT_THAT(differences(files_in(run), files_in(fresh)),
              testing::IsSubsetOf({"timings.csv", "report.html"}));
}

void change_setting(const SmallJob& job, const std::string& line, const std::string& changed) {
  std::string text = read_bytes(job / "small.toml");
  job.write("small.toml", text.replace(text.find(line), line.size(), changed));
}

void expect_one_message(const Outcome& outcome, int status, const std::string& words) {
  EXPECT_EQ(outcome.status, status) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr(words));
  EXPECT_THAT(
      outcome.output,
      Not(testing::ContainsRegex("(error:|Stopped by).*(error:|Stopped by)|HDF5-DIAG|MPI_ABORT")));
}

/// Starts the job once for each of `places`, and kills a rank as soon as the log shows those words.
/// Whatever a job finished, none after it may do again. Returns how many died.
int kill_at_each(const SmallJob& job, const Words& places, const Indices& rank_counts,
                 int specimens) {
  Words finished;
  int deaths = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const int ranks = rank_counts[i % rank_counts.size()];
    RunningJob running(job.path(), small_run, ranks);
    // On a busy machine an earlier kill may have come late, and left this stage nothing to show.
    if (running.reaches(places[i])) kill(running.process_of_rank(ranks - 1), SIGKILL);
    const Outcome outcome = running.finish();
    deaths += outcome.status == 128 + SIGKILL ? 1 : 0;
    for (const std::string& stage : finished) {
      EXPECT_TRUE(reused_whole(outcome, stage, specimens)) << stage << '\n' << outcome.output;
    }
    for (const std::string& stage : saved_stages()) {
      if (says(outcome, line_of(stage, "done"))) finished.push_back(stage);
    }
  }
  return deaths;
}

TEST(Resume, AJobKilledInEveryStageEndsAsAnUnbrokenOne) {
  const SmallJob job(5);
  ASSERT_TRUE(ran(job.analyse("unbroken")));
  Words places{line_of("check", "[")};
  for (const std::string& stage : saved_stages()) places.push_back(line_of(stage, "["));
  places.insert(places.end(),
                {line_of("write", "["), line_of("write", "done"), line_of("export", "done")});
  EXPECT_GE(kill_at_each(job, places, {1}, 5), 6);
  job.write("run/checkpoints/.left.partial", "by a killed writer");
  job.write("run/.new/exports/exports/aligned/left.ply", "by a killed writer");
  EXPECT_THAT(stages_redone(job(small_run), 5), IsEmpty());
  expect_same_run(job / "run", job / "unbroken");
}

TEST(Resume, EachJobMayHaveAnotherNumberOfRanks) {
  const SmallJob job(7);
  ASSERT_TRUE(ran(job.analyse("unbroken")));
  const Words places{line_of("eigenbasis", "["), line_of("learn", "["), line_of("fit", "[")};
  EXPECT_GE(kill_at_each(job, places, {2, 3}, 7), 2);
  EXPECT_THAT(stages_redone(job(small_run, 3), 7), testing::IsSubsetOf({"fit"}));
  EXPECT_TRUE(open_analysis(job / "run").read<Vector>("network/parameters") ==
              open_analysis(job / "unbroken").read<Vector>("network/parameters"));
  for (const char* kind : variable_kinds) {
    EXPECT_GE(
        distance_correlation(read_scores(job / "unbroken", kind), read_scores(job / "run", kind)),
        0.998)
        << kind;
  }
}

TEST(Resume, ASignalSavesTheLoopThatIsRunning) {
  const SmallJob job(5);
  // Long enough for a signal to arrive in their midst.
  change_setting(job, "levels = 12", "levels = 400");
  change_setting(job, "steps = 40", "steps = 300");
  change_setting(job, "eigenpairs = 40", "eigenpairs = 70");
  change_setting(job, "last_size = 30", "last_size = 70\nstep = 1");
  ASSERT_TRUE(ran(job.analyse("unbroken", "--threads 1", 2)));
  const std::string command = std::string(small_run) + " --threads 1";
  std::string resumed;
  for (const auto& [stage, bar, signal] : {std::tuple{"register", "[", SIGINT},
                                           {"learn", "[###", SIGUSR1},
                                           {"zoomout", "[", SIGTERM}}) {
    RunningJob running(job.path(), command, 2);
    ASSERT_TRUE(running.reaches(line_of(stage, bar)));
    // mpirun passes SIGUSR1 on to all ranks, which takes a while: the job is held meanwhile. The
    // other signals go to one rank only.
    const pid_t rank = running.process_of_rank(1);
    kill(rank, SIGSTOP);
    kill(signal == SIGUSR1 ? running.process() : rank, signal);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    kill(rank, SIGCONT);
    const Outcome outcome = running.finish();
    expect_one_message(outcome, exit_stopped, "Stopped by SIG");
    EXPECT_THAT(outcome.output, HasSubstr(resumed));
    resumed = line_of(stage, "resumes from where it was saved");
  }
  EXPECT_THAT(job(command, 2).output, HasSubstr(resumed));
  expect_same_run(job / "run", job / "unbroken");
}

TEST(Resume, TheTimeLimitStopsAJobAndASecondJobIsKeptOut) {
  const SmallJob job(3);
  change_setting(job, "steps = 40", "steps = 100000\nepochs = 100000");
  expect_one_message(job.analyse("run", "--time-limit 90"), 2, "90m");
  expect_one_message(job.analyse("run", "--time-limit 0:00:01"), exit_stopped, "the time limit");

  RunningJob first(job.path(), small_run);
  ASSERT_TRUE(first.reaches(line_of("learn", "[")));
  kill(first.process(), SIGSTOP);
  expect_one_message(job(small_run), 2, fmt::format("another job (process {} on", first.process()));
  kill(first.process(), SIGTERM);
  kill(first.process(), SIGCONT);
  expect_one_message(first.finish(), exit_stopped, "Stopped by SIGTERM");
  EXPECT_FALSE(fs::exists(job / "run/.lock"));
}

TEST(RunLock, AHeartbeatFromAnotherHostHoldsTheFolderWithoutAnyLock) {
  const ScratchFolder folder;
  folder.write(".lock", "elsewhere 7 0\n");
  const std::jthread heart([&](const std::stop_token& stop) {
    for (int beat = 1; !stop.stop_requested(); ++beat) {
      std::fstream(folder / ".lock") << fmt::format("elsewhere 7 {}\n", beat);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  });
  EXPECT_THAT(input_error_of([&] { return RunLock(Communicator::self(), folder.path()); }),
              HasSubstr("process 7 on elsewhere"));
}

TEST(Redo, AChangedSettingRedoesItsStageAndThoseThatFollow) {
  const SmallJob job(4);
  ASSERT_TRUE(ran(job(small_run)));
  const auto redone_after = [&](const std::string& line, const std::string& changed) {
    change_setting(job, line, changed);
    return stages_redone(job(small_run), 4);
  };
  const auto from = [](const char* stage) {
    return Words(std::ranges::find(saved_stages(), stage), saved_stages().end());
  };
  EXPECT_EQ(redone_after("eigenpairs = 40", "eigenpairs = 36"), from("eigenbasis"));
  EXPECT_EQ(redone_after("levels = 12", "levels = 10"), from("register"));
  EXPECT_EQ(redone_after("steps = 40", "steps = 30"), from("learn"));
  EXPECT_EQ(redone_after("[panel]", "[panel]\nweights.normal = 0.03"), from("zoomout"));
  EXPECT_EQ(redone_after("dense_points = 300", "dense_points = 200"), from("fit"));
  // Four specimens are aligned in all pairs anyway, so nothing changes for the network.
  EXPECT_EQ(redone_after("vertices", "pairs = 'all'\nvertices"),
            (Words{"align", "zoomout", "fit"}));
  ASSERT_TRUE(ran(job.analyse("fresh")));
  expect_same_run(job / "run", job / "fresh");
}

TEST(Redo, OtherSpecimensAreKeptWhenAFewAreAddedRemovedOrMended) {
  const SmallJob job(7);
  fs::rename(job / "bones/meshes/bone_0001.ply", job / "later.ply");
  ASSERT_TRUE(ran(job.analyse("run", "--preset fast")));
  std::size_t kept_bytes = 0;
  for (const auto& [name, bytes] : files_in(job / "run/checkpoints")) kept_bytes += bytes.size();
  EXPECT_LT(kept_bytes, fs::file_size(job / "run/analysis.h5") / 4);

  fs::rename(job / "later.ply", job / "bones/meshes/bone_0001.ply");
  fs::remove(job / "bones/meshes/bone_0004.ply");
  TriangleMesh mended = read_mesh(job / "bones/meshes/bone_0005.ply");
  mended.vertices.col(0) *= 1.01;
  write_ply(job / "bones/meshes/bone_0005.ply", mended);
  job.write("run/scores/mine.csv", "my own");
  const fs::path in_the_way = job.write("run/exports/aligned/bone_0001.ply", "my own");
  const Outcome outcome = job.analyse("run", "--preset fast");
  expect_one_message(outcome, 2, "bone_0001.ply is in the way");
  EXPECT_EQ(read_bytes(in_the_way), "my own");
  fs::remove(in_the_way);
  EXPECT_THAT(stages_redone(job.analyse("run", "--preset fast"), 6), IsEmpty());
  EXPECT_THAT(outcome.output, HasSubstr(line_of("prepare", "reuses 4 of 6")));
  EXPECT_THAT(outcome.output, HasSubstr(line_of("eigenbasis", "reuses 4 of 6")));
  ASSERT_TRUE(ran(job.analyse("fresh", "--preset fast")));
  job.write("fresh/scores/mine.csv", "my own");
  expect_same_run(job / "run", job / "fresh");

  // Half of the meshes missing would be another collection, but these are only excluded.
  EXPECT_THAT(job.analyse("run", "--preset fast --exclude bone_0001 bone_0002 bone_0003").output,
              HasSubstr(line_of("eigenbasis", "reuses 3 of 3")));
}

TEST(Redo, OtherGroupsRedoOnlyTheStatisticsAndOtherSidesTheAlignment) {
  const SmallJob job(6);
  const Words names = column_of(job / "bones/groups.csv", "specimen");
  const auto grouped = [&](const std::string& column, const Words& values) {
    std::string table = "specimen," + column + '\n';
    for (int i = 0; i < 6; ++i)
      table += fmt::format("{},{}\n", names[i], values[i % values.size()]);
    job.write(column + ".csv", table);
    return fmt::format("--preset fast --groups {0}.csv --group-by {0}", column);
  };
  ASSERT_TRUE(ran(job.analyse("run", grouped("diet", {"leaves", "fruit"}))));
  ASSERT_TRUE(
      ran(job("stats run " + grouped("sex", {"f", "m"}).substr(std::strlen("--preset fast")))));
  const Outcome regrouped = job.analyse("run", grouped("site", {"coast", "hills", "plain"}));
  EXPECT_THAT(stages_redone(regrouped, 6), IsEmpty());
  EXPECT_FALSE(says(regrouped, line_of("export", "done")));
  EXPECT_THAT(column_of(job / "run/timings.csv", "stage"),
              testing::IsSupersetOf({"prepare", "fit", "export", "statistics"}));
  ASSERT_TRUE(ran(job.analyse("fresh", grouped("site", {"coast", "hills", "plain"}))));
  expect_same_run(job / "run", job / "fresh");

  fs::remove_all(job / "run/scores");
  fs::remove_all(job / "run/exports/aligned");
  ASSERT_TRUE(ran(job.analyse("run", grouped("site", {"coast", "hills", "plain"}))));
  expect_same_run(job / "run", job / "fresh");

  const Words redone = stages_redone(job.analyse("run", grouped("side", {"L", "R"})), 6);
  EXPECT_EQ(redone.front(), "align");
}

TEST(Damage, ASpoiltCheckpointIsMadeAgainAndASpoiltAnalysisIsNamed) {
  const SmallJob job(4);
  ASSERT_TRUE(ran(job.analyse("fresh")));
  RunningJob running(job.path(), small_run);
  ASSERT_TRUE(running.reaches(line_of("fit", "[")));
  kill(running.process(), SIGKILL);
  running.finish();
  fs::remove(job / "run/analysis.h5");
  fs::remove_all(job / "run/.new");
  int turn = 0;
  for (auto [name, bytes] : files_in(job / "run/checkpoints")) {
    if (++turn % 2 == 0) bytes.resize(bytes.size() * (turn % 4) / 4);
    if (!bytes.empty()) bytes[bytes.size() / 2] ^= 1;
    job.write("run/checkpoints/" + name, bytes);
  }
  EXPECT_EQ(stages_redone(job(small_run), 4), saved_stages());
  expect_same_run(job / "run", job / "fresh");

  fs::resize_file(job / "run/analysis.h5", 100'000);
  expect_one_message(job(small_run, 2), 2, "run/analysis.h5: cannot read");
  fs::remove(job / "run/analysis.h5");
  EXPECT_EQ(stages_redone(job(small_run), 4), (Words{"prepare", "eigenbasis", "zoomout", "fit"}));
  expect_same_run(job / "run", job / "fresh");
}

TEST(Failure, AFullDiskOnOneRankEndsAllAndLeavesTheEarlierResults) {
  const SmallJob job(6);
  ASSERT_TRUE(ran(job.analyse("run", "--threads 1")));
  const Files earlier = results_in(job / "run");
  change_setting(job, "vertices = 1500", "vertices = 1400");
  // No room for a checkpoint on the second rank, and then none for analysis.h5 on the first.
  for (const auto& [rank, room, file] :
       {std::tuple{1, rlim_t{1000}, "checkpoints/"}, {0, rlim_t{2'000'000}, "analysis.h5"}}) {
    RunningJob running(job.path(), small_run, 2);
    ASSERT_TRUE(running.reaches(line_of("check", "done")));
    const rlimit limit{room, room};
    ASSERT_EQ(prlimit(running.process_of_rank(rank), RLIMIT_FSIZE, &limit, nullptr), 0);
    const Outcome outcome = running.finish();
    expect_one_message(outcome, 1, "File too large");
    EXPECT_THAT(outcome.output, HasSubstr(file));
    EXPECT_THAT(differences(results_in(job / "run"), earlier), IsEmpty());
  }
  EXPECT_THAT(stages_redone(job(small_run), 6), IsEmpty());
}

TEST(Failure, ANetworkThatLearnsNothingIsNotUsed) {
  const SmallJob job(4);
  change_setting(job, "steps = 40", "steps = 20\nlearning_rate = 1e-8");
  expect_one_message(job(small_run, 2), 1, "training did not converge");
  EXPECT_FALSE(fs::exists(job / "run/analysis.h5"));
}

TEST(Inputs, AreLeftAloneWhenTheResultsGoAmongThem) {
  const SmallJob job(6);
  const Files inputs = files_in(job / "bones/meshes");
  const std::string options =
      "--preset fast --groups bones/groups.csv --group-by group --landmarks bones/landmarks.csv";
  ASSERT_TRUE(ran(job.analyse("bones/meshes", options)));
  for (const std::string& name : differences(files_in(job / "bones/meshes"), inputs)) {
    // The guards below know the results by these names.
    EXPECT_TRUE(is_result_name(*fs::path(name).begin()) || name.starts_with(".written/")) << name;
  }
  const std::string again = "run bones/meshes -o bones/meshes --config bones/meshes/settings.toml ";
  const auto written = fs::last_write_time(job / "bones/meshes/settings.toml");
  EXPECT_THAT(job(again + options).output, HasSubstr("already finished"));
  EXPECT_EQ(fs::last_write_time(job / "bones/meshes/settings.toml"), written);

  const Files before = files_in(job / "bones");
  fs::create_symlink("bones/meshes/specimens.csv", job / "link.csv");
  expect_one_message(job(again + "--seed 1"), 2, "settings.toml is input");
  expect_one_message(job(again + "--groups link.csv"), 2, "link.csv is input");
  expect_one_message(job.analyse("bones/meshes", "--groups bones/meshes/specimens.csv"), 2,
                     "specimens.csv is input");
  expect_one_message(job("run bones/meshes/exports/aligned -o bones/meshes"), 2, "is input");
  EXPECT_THAT(differences(files_in(job / "bones"), before), IsEmpty());
}

}  // namespace
}  // namespace morphvq
