#pragma once

#include "src/store/sqlite.h"

namespace tezlens {

/// Removes what an older parser stored for the inputs that this one has now read. Within one scope
/// that happens as observations are joined; this finds those that now belong elsewhere, or nowhere.
///
/// A name such as hive.log may have stood for other content before, whose observations must stay.
/// So all of a file's go only if it is known to be the only content of its name. Otherwise one goes
/// if this parser has read a line of its number and its time from that name.
void DropRereadObservations(Database& database);

}  // namespace tezlens
