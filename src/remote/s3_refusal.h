#pragma once

#include <string>

#include "src/remote/retries.h"

namespace tezlens {

struct S3Refusal : Refusal {
  bool redirects = false;   ///< The bucket may be in another region.
  std::string region;       ///< That region, if the reply names it.
  bool stale_keys = false;  ///< Newer keys may be taken.
};

/// What a reply means that is not the page or the object that was asked for.
S3Refusal S3RefusalOf(const HttpReply& reply, bool of_listing);

}  // namespace tezlens
