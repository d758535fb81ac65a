#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "parsers/event/event.h"

namespace tezlens {

/// A place where a message may stand, and the means to record it.
struct Hit {
  std::string_view text;     ///< From the start of the message to the end of the block.
  std::string_view line;     ///< The same, to the end of its line.
  std::string_view before;   ///< What its line holds before it.
  std::string_view earlier;  ///< All before it that is no part of another message.
  bool prefixed = false;     ///< The line has a log prefix.
  Event event;               ///< Filled from the message's entry and the prefix.
  FieldWriter& fields;
  EventBatch& batch;

  /// Adds `event` with the fields set so far, and clears them.
  void Emit();
};

/// One wording of something that Hive, Tez or YARN prints.
struct Message {
  enum Extent {
    kLine,
    kStackTrace,  ///< With the following lines, as long as they look like a stack trace.
    kRecord,      ///< With the following lines, up to the next record.
  };

  /// A made-up message in this wording, and the fields that it must give.
  struct Sample {
    std::string_view text;
    std::vector<std::pair<std::string_view, std::string_view>> fields;
  };

  EventKind kind = EventKind::kIgnored;
  /// What the block scan looks for. Only lines that hold it are looked at.
  std::string_view literal;
  /// What the message starts with, if not the literal: the nearest such text before it.
  std::string_view lead;
  /// Matched from the start of the message; a space matches any run of spaces. A group is named as
  /// the field that it fills, or `id`. {V} stands for a vertex id and name, either of which may be
  /// missing.
  std::string_view regex;
  /// In place of a regex. Returns the bytes of Hit::text that it used, or 0 if they do not parse.
  size_t (*parse)(Hit&) = nullptr;
  Extent extent = kLine;
  Origin origin = Origin::kAmLog;
  /// The literal also occurs in other text: the message counts only right after a prefix, and a
  /// line that fails to parse is not reported.
  bool common = false;
  /// Its ids say all, so the thread that logged it is not read.
  bool threadless = false;
  std::vector<Sample> samples;
};

/// All messages. Those that share a literal are tried in order.
std::span<const Message> Messages();

/// A constant of this type adds a file's messages to the table.
struct RegisterMessages {
  explicit RegisterMessages(std::vector<Message> messages);
};

/// The size of the message at the start of `text`, with the lines that `extent` gives it.
size_t MessageSize(std::string_view text, Message::Extent extent);

}  // namespace tezlens
