#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tezlens {

/// Runs tasks, which may add more, on threads that start as they are needed. The newest task goes
/// first, so a tree is walked depth first and few tasks wait.
class WorkQueue {
 public:
  explicit WorkQueue(size_t threads) : most_threads_(threads) {}
  ~WorkQueue();

  void Add(std::function<void()> task);
  /// Returns when all tasks are done, or throws what the first to fail threw.
  void Wait();
  /// True once a task has failed. Waiting tasks are then dropped, and long ones should return.
  bool failed();

 private:
  void Work();

  size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable done_;
  std::vector<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  size_t running_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
};

}  // namespace tezlens
