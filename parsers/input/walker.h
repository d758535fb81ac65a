#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parsers/input/input.h"

namespace tezlens {

struct InputFile {
  /// For OpenFile. "-" is stdin.
  std::string path;
  /// The user named it; otherwise it was found in a folder.
  bool named = false;
  /// Known for regular files, and for stdin redirected from one.
  std::optional<uint64_t> size;
  /// Size, times and inode: it changes when the content does. Empty for stdin and pipes.
  std::string stamp;
  /// Why something found in a folder is not to be opened; otherwise empty. A named input is never
  /// skipped: OpenFile says what is wrong with it.
  std::string skipped;
  /// It was skipped although it may be, or hold, a log.
  bool lost = false;
  /// Set for a file on a server, whose `path` is a URL. Call it once at most.
  std::function<std::unique_ptr<Stream>()> open_remote;
};

/// Where inputs are kept: what lists them, and opens each.
class InputSource {
 public:
  virtual ~InputSource() = default;
  /// Nothing after the last. For one thread at a time, but it may take long.
  virtual std::optional<InputFile> Next() = 0;
  /// For any thread. Throws Error if it is missing or unreadable.
  virtual std::unique_ptr<Stream> Open(const InputFile& file) = 0;
};

/// The local file system. Yields the inputs in the order given, and a folder's files depth first,
/// sorted by name. Follows symbolic links. Holds at most `batch` names for each level of the tree.
class InputWalker : public InputSource {
 public:
  explicit InputWalker(std::vector<std::string> inputs, size_t batch = 1 << 16);

  std::optional<InputFile> Next() override;
  std::unique_ptr<Stream> Open(const InputFile& file) override { return OpenFile(file.path); }

 private:
  struct Folder {
    std::string path;  ///< Ends in a slash, as does `real_path`.
    std::string real_path;
    std::vector<std::string> names;  ///< The next one is last.
    std::string listed_up_to;
    bool more = true;
  };

  /// Nothing if `path` is a folder, which is then entered.
  std::optional<InputFile> Visit(const std::string& path, bool named);
  /// These two return why they failed, or an empty string.
  std::string Enter(const std::string& path);
  std::string ListBatch(Folder& folder) const;

  std::vector<std::string> inputs_;
  size_t next_input_ = 0;
  size_t batch_;
  std::vector<Folder> folders_;
};

}  // namespace tezlens
