#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "parsers/input/walker.h"
#include "src/fetch/log_finder.h"

namespace tezlens {

/// Turns found logs into inputs. Small files are fetched ahead of their turn, many at once and
/// within a bound on memory, and are given as they arrive. Large ones are fetched as they are read.
class Fetcher {
 public:
  /// For any thread. It may be empty.
  using IsUnchanged = std::function<bool(const InputFile&)>;

  Fetcher(std::function<std::optional<FoundLog>()> find, IsUnchanged is_unchanged)
      : find_(std::move(find)), is_unchanged_(std::move(is_unchanged)) {}
  ~Fetcher();

  /// As InputSource::Next.
  std::optional<InputFile> Next();
  /// The size of all files, once the last has been found. For any thread.
  std::optional<int64_t> total_size() const;

 private:
  struct Arrived {
    InputFile input;
    uint64_t reserved = 0;  ///< Its part of `ahead_bytes_`.
    std::exception_ptr failure;
  };

  /// Nothing if it was left to a thread.
  std::optional<InputFile> Take(FoundLog log);
  InputFile Prepare(const FoundLog& log) const;
  void Work();

  std::function<std::optional<FoundLog>()> find_;
  IsUnchanged is_unchanged_;
  std::atomic<bool> found_all_ = false;
  std::atomic<int64_t> found_bytes_ = 0;
  size_t most_ahead_ = 1;
  size_t ahead_ = 0;  ///< Files that wait for a thread, are being fetched, or have arrived.
  uint64_t ahead_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable for_threads_;
  std::condition_variable for_reader_;
  std::deque<FoundLog> waiting_;
  std::deque<Arrived> arrived_;
  size_t idle_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tezlens
