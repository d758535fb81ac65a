// Rules about the project itself.

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::project_test {
namespace {

TEST(Project, ParsersAndRulesIncludeOnlyThemselves) {
  EXPECT_NE(RunShell("grep -rl '#include \"rules/' rules").out, "");
  EXPECT_EQ(RunShell("grep -rn '#include \"' parsers | grep -v '#include \"parsers/'").out, "");
  EXPECT_EQ(RunShell("grep -rn '#include \"' rules | grep -v '#include \"rules/'").out, "");
  EXPECT_EQ(RunShell("grep -rn '#include \"tests/' src").out, "");
}

TEST(Project, RulesDoNoInputOrOutput) {
  EXPECT_EQ(
      RunShell(
          "grep -rnE '#include <(iostream|fstream|filesystem|cstdio|unistd.h|sqlite3.h)>' rules")
          .out,
      "");
}

/// CMake runs again whenever a file is added, and any other flag would have all built again.
TEST(Project, ASecondRunOfCMakeChangesNoCommand) {
  const TempDir dir;
  const auto commands = [&] {
    EXPECT_EQ(RunShell("cmake -G Ninja -S . -B " + ShellQuoted(dir.path())).status, 0);
    return ReadFile(dir.path("compile_commands.json"));
  };
  const std::string first = commands();
  EXPECT_NE(first.find("src/main.cpp"), std::string::npos);
  EXPECT_TRUE(commands() == first);
}

/// In a `console` block, a line that starts with "$ " is a command, and those after it its output.
TEST(Project, TheReadmesCommandsPrintWhatItShows) {
  std::vector<std::pair<std::string, std::string>> examples;
  std::istringstream readme(ReadFile(ProjectPath("README.md")));
  bool in_console = false;
  for (std::string line; std::getline(readme, line);) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      examples.emplace_back(
          line.starts_with("$ ./dev run ") ? "tezlens " + line.substr(12) : line.substr(2), "");
    } else if (in_console) {
      examples.back().second += line + "\n";
    }
  }
  ASSERT_GE(examples.size(), 4U);
  const TempDir dir;
  std::filesystem::create_directory_symlink(Sample(""), dir.path("samples"));
  for (const auto& [command, output] : examples) {
    const CliResult result = RunShell("cd " + ShellQuoted(dir.path()) + "; " + command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.err;
    EXPECT_EQ(result.out, output) << command;
  }
}

}  // namespace
}  // namespace tezlens::test::project_test
