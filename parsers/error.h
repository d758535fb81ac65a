#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace tezlens {

/// The process's exit codes. They are a public contract.
enum ExitCode : int {
  kExitDone = 0,
  kExitFinding = 1,  ///< A mismatch, or a finding at --fail-on.
  kExitUsage = 2,
  kExitIo = 3,  ///< I/O, network or database; also damaged input.
  kExitNothingFound = 4,
};

/// A failure that the user can act on. Thrown where it is understood, printed once by the caller
/// that decides whether work goes on.
class Error : public std::runtime_error {
 public:
  Error(const std::string& what, std::string cause, std::string remedy, ExitCode code = kExitIo)
      : std::runtime_error(what),
        cause_(std::move(cause)),
        remedy_(std::move(remedy)),
        code_(code) {}

  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }
  ExitCode code() const { return code_; }

 private:
  std::string cause_;
  std::string remedy_;
  ExitCode code_;
};

}  // namespace tezlens
