#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace tezlens {

/// A few megabytes of a file, mapped into memory. Loans share it.
struct Mapping;

/// Bytes of a file where they lie in the kernel's cache, which spares copying them.
///
/// Touching mapped bytes that the file no longer has, as after logrotate's copytruncate, or that
/// its disk cannot give, would kill the program. Here they turn into NULs, and the loan is `lost`.
/// That holds on the thread that took the loan, which may have only one at a time.
class Loan {
 public:
  Loan() = default;
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { End(); }

  /// Takes `size` bytes, at least one, at `offset`. False if the file ends before them or cannot be
  /// mapped. `latest` is the file's last mapping, and is replaced if it does not hold them.
  bool Take(int descriptor, uint64_t offset, size_t size, std::shared_ptr<Mapping>& latest);
  void End();

  std::string_view text() const { return text_; }
  /// True if `text` may have changed. Ask after the last use of it.
  bool lost() const;

 private:
  std::shared_ptr<Mapping> mapping_;
  /// Kept until the end, since other threads wait for the file while a loan is taken.
  std::shared_ptr<Mapping> replaced_;
  std::string_view text_;
  char last_ = 0;
};

}  // namespace tezlens
