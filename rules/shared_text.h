#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace tezlens {

/// A text that never changes, in the room of one pointer. Copies share their bytes. A DAG may have
/// a few hundred thousand attempts, which name the same few states and hosts.
class SharedText {
 public:
  SharedText() = default;
  explicit SharedText(std::string_view text);
  SharedText(const char* text) : SharedText(std::string_view(text)) {}
  SharedText(const std::string& text) : SharedText(std::string_view(text)) {}
  SharedText(const SharedText& other) : header_(other.header_) {
    if (header_ != nullptr) header_->copies.fetch_add(1, std::memory_order_relaxed);
  }
  SharedText(SharedText&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  SharedText& operator=(SharedText other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~SharedText() {
    if (header_ != nullptr) Release();
  }

  std::string_view view() const {
    return header_ == nullptr
               ? std::string_view()
               : std::string_view(reinterpret_cast<const char*>(header_ + 1), header_->size);
  }
  operator std::string_view() const { return view(); }
  bool empty() const { return header_ == nullptr; }

  friend bool operator==(std::string_view a, std::string_view b) {
    return a.size() == b.size() && a.starts_with(b);
  }
  friend std::strong_ordering operator<=>(std::string_view a, std::string_view b) {
    return a.compare(b) <=> 0;
  }

 private:
  /// The bytes follow it.
  struct Header {
    std::atomic<uint32_t> copies;
    uint32_t size;
  };

  void Release();

  Header* header_ = nullptr;
};

}  // namespace tezlens
