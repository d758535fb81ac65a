#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace tezlens::test {

/// A path below the project's root, below samples/, and below the reference data beside the root.
std::string ProjectPath(std::string_view relative);
std::string Sample(std::string_view relative);
std::string Shared(std::string_view relative);

std::string ReadFile(const std::string& path);

/// A folder that is removed with the object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  std::string path(std::string_view relative = "") const;
  /// Makes the folders it needs, and returns the file's path.
  std::string Write(std::string_view relative, std::string_view content) const;

 private:
  std::filesystem::path root_;
};

/// Compares with tests/snapshots/`name`. UPDATE_SNAPSHOTS=1 rewrites that file for review.
testing::AssertionResult MatchesSnapshot(const std::string& actual, std::string_view name);

}  // namespace tezlens::test

#define SKIP_WITHOUT_SHARED()                                    \
  if (!std::filesystem::exists(tezlens::test::Shared("oracle"))) \
  GTEST_SKIP() << "needs the reference data in ../shared"
