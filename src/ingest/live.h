#pragma once

#include <chrono>
#include <string>

#include "parsers/input/input.h"

namespace tezlens {

/// While one of these exists, SIGINT and SIGTERM ask the reading to stop. Another signal, a second
/// or more later, kills.
class StopOnSignal {
 public:
  StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();
};

bool StopRequested();
void RequestStop();

/// A pipe or terminal, which may stay open. It ends early when a stop is requested.
class PipeStream : public Stream {
 public:
  /// "-" is stdin.
  explicit PipeStream(const std::string& path);
  PipeStream(const PipeStream&) = delete;
  PipeStream& operator=(const PipeStream&) = delete;
  ~PipeStream() override;

  size_t Read(char* buffer, size_t size) override;
  /// As BlockReader::Wait.
  bool Wait(std::chrono::milliseconds patience) const;

 private:
  std::string path_;
  int descriptor_;
  size_t drained_ = 0;
};

}  // namespace tezlens
