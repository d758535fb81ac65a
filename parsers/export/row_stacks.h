#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace tezlens {

/// A row, with what putting it in order takes.
struct StackedRow {
  struct Facts {
    int64_t line = 0;
    int64_t time = 0;  ///< Only compared for equality.
    bool spans_lines = false;
    bool starts_record = false;
  };

  std::string text;
  Facts facts;
};

/// Any number of stacks in one unlinked file in $TMPDIR. Its functions throw Flaw if that fails.
class RowStacks {
 public:
  /// Where a stack's last row ends, or 0 for an empty stack.
  using Top = uint64_t;

  void Push(Top& top, const StackedRow& row);
  StackedRow Pop(Top& top);

 private:
  void ReadAt(uint64_t offset, void* bytes, size_t size);

  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, fclose};
  uint64_t size_ = 0;
  uint64_t flushed_ = 0;
};

}  // namespace tezlens
