#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace tezlens::test {

namespace fs = std::filesystem;

std::string ProjectPath(std::string_view relative) {
  return (fs::path(TEZLENS_ROOT) / relative).lexically_normal();
}

std::string Sample(std::string_view relative) { return ProjectPath("samples/").append(relative); }

std::string Shared(std::string_view relative) { return ProjectPath("../shared/").append(relative); }

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "tezlens-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempDir::path(std::string_view relative) const {
  return relative.empty() ? root_ : root_ / relative;
}

std::string TempDir::Write(std::string_view relative, std::string_view content) const {
  const fs::path file = root_ / relative;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

testing::AssertionResult MatchesSnapshot(const std::string& actual, std::string_view name) {
  const fs::path file = ProjectPath("tests/snapshots/").append(name);
  if (std::getenv("UPDATE_SNAPSHOTS") != nullptr) {
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << actual;
  }
  return testing::internal::CmpHelperEQ("snapshot", "actual", ReadFile(file), actual);
}

}  // namespace tezlens::test
