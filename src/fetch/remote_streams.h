#pragma once

#include <memory>

#include "parsers/input/input.h"
#include "src/remote/download.h"

namespace tezlens {

/// Fetches all of a file now. If that fails part of the way, the stream gives what came, and then
/// throws.
std::unique_ptr<Stream> FetchWhole(Download& download);

/// Fetches a file as it is read. Throws Error if it cannot be opened.
std::unique_ptr<Stream> OpenRemote(const RemoteFile& file);

}  // namespace tezlens
