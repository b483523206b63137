package dev.footfall.bench;

import dev.footfall.feature.Definitions;

/** A topic that holds some of the workload, and the benchmark's definitions over it. */
record Feed(Definitions definitions, long events, ExpectedValues expected) {
  String topic() {
    return definitions.events().topic();
  }
}
