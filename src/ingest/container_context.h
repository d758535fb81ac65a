#pragma once

#include <string>

#include "src/ingest/observation_sink.h"

namespace tezlens {

/// Sends each event that names a container to the container's application. A session keeps its
/// containers from one DAG to the next, so they say nothing of the DAG that a file is about.
class ContainerContext {
 public:
  explicit ContainerContext(const ObservationSink& sink) : sink_(sink) {}

  /// Takes a container's own events, and the start of an attempt.
  void Add(Event event);
  void Flush();

 private:
  const ObservationSink& sink_;
  TezId last_;  ///< With a container's number in place of a task's.
  std::string events_;
};

}  // namespace tezlens
