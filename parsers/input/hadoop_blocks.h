#pragma once

// Hadoop's framing of snappy and lz4. A block is the size of its text, then chunks that add up
// to it, each with its compressed size first. There is no magic, no checksum and no end mark.

#include "parsers/input/decoder.h"

namespace tezlens {

/// Whether the first chunk of `input` starts as one of that codec does. Four NULs, which is what
/// either makes of no text, count as lz4.
bool StartsLz4Blocks(Lookahead& input);
bool StartsSnappyBlocks(Lookahead& input);

std::unique_ptr<Codec> Lz4BlocksCodec(Window window);
std::unique_ptr<Codec> SnappyBlocksCodec(Window window);

}  // namespace tezlens
