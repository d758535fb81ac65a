#pragma once

#include <vector>

#include "parsers/input/spool.h"

namespace tezlens {

inline constexpr std::string_view kTFileMagic =
    "\xD1\x11\xD3\x68\x91\xB5\xD7\xB6\x39\xDF\x41\x40\x92\xBA\xE1\x50";

/// Takes one of TFile's variable-length integers, which are not those of Hadoop's WritableUtils.
int64_t ReadVLong(const std::string& name, Lookahead& input);

/// The refusal of a TFile in a codec other than none and gz.
Error UnreadTFileCodec(const std::string& name, std::string_view codec);

struct TFileBlock {
  uint64_t offset = 0;
  uint64_t stored_size = 0;
  bool compressed = false;
};

/// The index at the end of a TFile.
class TFileIndex {
 public:
  /// Throws if `rest` does not end in one.
  TFileIndex(std::string name, const Spool& rest);

  /// Where the data blocks end.
  uint64_t data_end() const { return data_end_; }
  /// The data blocks that start after `offset` and that `rest` holds, in order.
  std::vector<TFileBlock> BlocksAfter(uint64_t offset) const;
  std::unique_ptr<Lookahead> Open(const TFileBlock& block) const;

 private:
  std::string ReadString(Lookahead& input) const;
  bool ReadCodec(Lookahead& input) const;
  TFileBlock ReadRegion(Lookahead& input, bool compressed) const;

  std::string name_;
  const Spool& rest_;
  uint64_t data_end_;
  TFileBlock block_list_;
};

}  // namespace tezlens
