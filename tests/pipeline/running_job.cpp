#include "running_job.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "morphvq/io/file_bytes.hpp"

namespace morphvq {

RunningJob::RunningJob(const std::filesystem::path& folder, const std::string& arguments, int ranks)
    : terminal_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  if (terminal_ < 0 || unlockpt(terminal_) != 0) throw std::runtime_error("no terminal to be had");
  // Each rank notes its process id, and then becomes the program.
  std::string command = fmt::format(
      R"({} exec {} sh -c 'echo $$ >"$0/${{OMPI_COMM_WORLD_RANK:-0}}" && exec "$@"' '{}' '{}' {})",
      shell_prelude(folder), launcher(ranks), notes_.path().string(), MORPHVQ_PROGRAM, arguments);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, ptsname(terminal_), O_WRONLY | O_NOCTTY,
                                   0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  std::string shell = "sh";
  std::string option = "-c";
  const std::array<char*, 4> words{shell.data(), option.data(), command.data(), nullptr};
  const int failure = posix_spawnp(&process_, "sh", &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw std::system_error(failure, std::generic_category());
}

RunningJob::~RunningJob() {
  if (process_ > 0) {
    kill(process_, SIGKILL);  // Ranks end by themselves once mpirun is gone.
    waitpid(process_, nullptr, 0);
  }
  close(terminal_);
}

bool RunningJob::read_more() {
  constexpr int hang_milliseconds = 300'000;
  pollfd wanted{terminal_, POLLIN, 0};
  if (poll(&wanted, 1, hang_milliseconds) == 0) throw std::runtime_error("it hangs:\n" + output_);
  std::array<char, 4096> bytes{};
  const ssize_t count = read(terminal_, bytes.data(), bytes.size());
  if (count > 0) output_.append(bytes.data(), count);
  return count > 0;
}

bool RunningJob::reaches(const std::string& words) {
  while (output_.find(words) == std::string::npos) {
    if (!read_more()) return false;
  }
  return true;
}

pid_t RunningJob::process_of_rank(int rank) const {
  return std::stoi(read_bytes(notes_ / std::to_string(rank)));
}

Outcome RunningJob::finish() {
  while (read_more()) {
  }
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), output_};
}

}  // namespace morphvq
