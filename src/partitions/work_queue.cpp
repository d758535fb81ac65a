#include "src/partitions/work_queue.h"

namespace tezlens {

WorkQueue::~WorkQueue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkQueue::Add(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (failure_ || closing_) return;
  tasks_.push_back(std::move(task));
  if (threads_.size() < std::min(most_threads_, running_ + tasks_.size())) {
    threads_.emplace_back([this] { Work(); });
  }
  work_.notify_one();
}

void WorkQueue::Wait() {
  std::unique_lock lock(mutex_);
  done_.wait(lock, [&] { return running_ == 0 && tasks_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

bool WorkQueue::failed() {
  const std::lock_guard lock(mutex_);
  return failure_ != nullptr;
}

void WorkQueue::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [&] { return closing_ || !tasks_.empty(); });
    if (closing_) return;
    const std::function<void()> task = std::move(tasks_.back());
    tasks_.pop_back();
    ++running_;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      task();
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = thrown;
    if (failure_) tasks_.clear();
    if (--running_ == 0 && tasks_.empty()) done_.notify_all();
  }
}

}  // namespace tezlens
