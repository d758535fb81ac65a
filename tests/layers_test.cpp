// Folders include one another in one direction only.

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <filesystem>
#include <map>
#include <set>

#include "tests/support/files.h"

namespace tezlens::test::layers_test {
namespace {

namespace fs = std::filesystem;
using Includes = std::map<std::string, std::set<std::string>>;

/// For each folder, the other folders whose headers it includes.
Includes IncludesBelow(const fs::path& root) {
  static const RE2 kInclude(R"(#include "([^"]+)/[^"/]+")");
  Includes includes;
  for (const char* top : {"parsers", "rules", "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / top)) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      const std::string folder = entry.path().parent_path().lexically_relative(root);
      const std::string text = ReadFile(entry.path());
      re2::StringPiece rest(text);
      for (std::string other; RE2::FindAndConsume(&rest, kInclude, &other);) {
        if (other != folder) includes[folder].insert(other);
      }
    }
  }
  return includes;
}

/// The includes that are left once every folder is taken away that includes none, or that none
/// includes. Those lie on cycles.
std::string Cycles(Includes includes) {
  for (size_t before = 0; before != includes.size();) {
    before = includes.size();
    std::set<std::string> included;
    for (auto& [folder, others] : includes) {
      std::erase_if(others, [&](const std::string& other) { return !includes.contains(other); });
      included.insert(others.begin(), others.end());
    }
    std::erase_if(includes, [&](const auto& entry) {
      return entry.second.empty() || !included.contains(entry.first);
    });
  }
  std::string text;
  for (const auto& [folder, others] : includes) {
    for (const std::string& other : others)
      text.append(folder).append(" -> ").append(other).append("\n");
  }
  return text;
}

TEST(Layers, PointOneWay) {
  const Includes includes = IncludesBelow(ProjectPath(""));
  EXPECT_TRUE(includes.at("src/store").contains("src/derive"));
  EXPECT_EQ(Cycles(includes), "");
}

TEST(Layers, ACycleIsFoundAndNamed) {
  const TempDir dir;
  dir.Write("parsers/x/a.h", "#include \"parsers/y/b.h\"\n");
  dir.Write("parsers/y/b.cpp", "#include \"parsers/z/c.h\"\n#include \"rules/d.h\"\n");
  dir.Write("parsers/z/c.h", "#include \"parsers/x/a.h\"\n");
  dir.Write("rules/d.h", "");
  dir.Write("src/e.cpp", "#include \"parsers/x/a.h\"\n");
  EXPECT_EQ(Cycles(IncludesBelow(dir.path())),
            "parsers/x -> parsers/y\nparsers/y -> parsers/z\nparsers/z -> parsers/x\n");
}

}  // namespace
}  // namespace tezlens::test::layers_test
