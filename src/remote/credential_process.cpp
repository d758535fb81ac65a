#include "src/remote/credential_process.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <vector>

#include "parsers/error.h"
#include "src/format/time.h"
#include "src/remote/json_view.h"

namespace tezlens {
namespace {

/// Splits at blanks, heeding quotes and backslashes. Nothing if a quote is left open.
std::vector<std::string> WordsOf(const std::string& command) {
  static const RE2 kPiece(R"re((\s*)(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)))re",
                          RE2::Latin1);
  std::vector<std::string> words;
  re2::StringPiece rest(command);
  std::string blanks, single, twice, escaped, bare;
  while (RE2::Consume(&rest, kPiece, &blanks, &single, &twice, &escaped, &bare)) {
    if (words.empty() || !blanks.empty()) words.emplace_back();
    RE2::GlobalReplace(&twice, R"(\\(["\\]))", R"(\1)");
    words.back().append(single).append(twice).append(escaped).append(bare);
  }
  return rest.empty() ? words : std::vector<std::string>();
}

/// Without the two variables that the portable archive sets for its own C library.
std::vector<char*> ChildEnvironment() {
  std::vector<char*> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view text = *each;
    if (!text.starts_with("GCONV_PATH=") && !text.starts_with("LOCPATH="))
      variables.push_back(*each);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Returns why it failed, or "". The process may talk to the terminal, but must not take logs from
/// stdin.
std::string RunForOutput(std::vector<std::string> words, std::string& output) {
  constexpr size_t kMostOutput = 1 << 20;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::generic_category().message(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (isatty(STDIN_FILENO) == 0)
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int refused = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(),
                                   ChildEnvironment().data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::array<char, 4096> buffer;
  for (ssize_t count = 0;
       output.size() < kMostOutput && (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), count);
  }
  close(ends[0]);
  if (refused != 0) return "cannot be started: " + std::generic_category().message(refused);
  int status = 0;
  waitpid(child, &status, 0);
  if (!WIFEXITED(status)) return "was killed";
  return WEXITSTATUS(status) == 0 ? "" : "exited with " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

AwsKeys KeysOfProcess(const AwsProfile& profile) {
  const std::vector<std::string> words = WordsOf(profile["credential_process"]);
  std::string output;
  std::string failure =
      words.empty() ? "has a quote that is not closed" : RunForOutput(words, output);
  const JsonView printed = JsonView::Parse(output);
  AwsKeys keys{printed["AccessKeyId"].text(), printed["SecretAccessKey"].text(),
               printed["SessionToken"].text(), ParseIsoTime(printed["Expiration"].text())};
  if (failure.empty() &&
      (printed["Version"].number() != 1 || keys.key_id.empty() || keys.secret.empty())) {
    failure = "printed no JSON with Version 1, AccessKeyId and SecretAccessKey";
  }
  if (failure.empty()) return keys;
  throw Error("cannot get the keys of the AWS profile " + profile.name,
              "its credential_process " + failure, "run that command yourself, to see why");
}

}  // namespace tezlens
