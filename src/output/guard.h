#pragma once

// What a command checks before it writes to a file that the user named.

#include <string>
#include <vector>

namespace tezlens {

/// A kind of file that tezlens writes.
struct OutputKind {
  std::string name;                     ///< "report"
  std::string remedy;                   ///< For any refusal.
  std::vector<std::string> extensions;  ///< With their dots.
};

extern const OutputKind kReportOutput;
extern const OutputKind kDatabaseOutput;

/// Throws the usage Error that says why `path` is not written.
[[noreturn]] void RefuseOutput(const std::string& path, const OutputKind& kind,
                               const std::string& cause);

/// Throws if `path` is a regular file that is one of `inputs`, under any name; "-" is stdin.
void RequireNoInput(const std::string& path, const OutputKind& kind,
                    const std::vector<std::string>& inputs);

/// An empty file has no content to tell its kind by, and may be a log that was just rolled. Throws
/// unless its extension is the kind's, or it is private, as mktemp and tezlens make one, and is
/// not found through `inputs`.
void RequireOwnIfEmpty(const std::string& path, const OutputKind& kind,
                       const std::vector<std::string>& inputs = {});

/// The first bytes of a file; none if it cannot be read. Never call it on an open database:
/// closing the file drops SQLite's locks.
std::string HeadOf(const std::string& path, size_t size);

}  // namespace tezlens
