#pragma once

#include "parsers/input/lookahead.h"

namespace tezlens {

/// A file that holds files, read in one pass.
class Container {
 public:
  struct Entry {
    /// The container's name, "!" and the path within it.
    std::string name;
    /// Valid until the next call of Next.
    std::unique_ptr<Stream> bytes;
  };

  virtual ~Container() = default;
  /// The next file, or nothing at the end. Throws Error at damage, and can then be called again.
  /// Damage that an entry's stream has met is thrown here again, as the same exception object,
  /// because the entry's reader may have stopped short of it.
  virtual std::optional<Entry> Next() = 0;
};

std::unique_ptr<Container> OpenTar(std::string name, std::unique_ptr<Lookahead> input);
std::unique_ptr<Container> OpenZip(std::string name, std::unique_ptr<Lookahead> input);
/// The logs of one node, as YARN aggregates them.
std::unique_ptr<Container> OpenTFile(std::string name, std::unique_ptr<Lookahead> input);

}  // namespace tezlens
