package dev.footfall.pipeline.user;

import java.time.Duration;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * A set of strings in keyed state. Each string expires a fixed wall time after it was first added.
 */
final class TtlSetState {
  private final MapState<String, Boolean> seen;

  TtlSetState(KeyedStateStore store, String name, Duration memory) {
    MapStateDescriptor<String, Boolean> descriptor =
        new MapStateDescriptor<>(name, Types.STRING, Types.BOOLEAN);
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(memory).build());
    seen = store.getMapState(descriptor);
  }

  /** Adds the text to the current key's set, and returns whether it was absent. */
  boolean add(String text) throws Exception {
    boolean fresh = !seen.contains(text);
    if (fresh) {
      seen.put(text, true);
    }
    return fresh;
  }

  void clear() {
    seen.clear();
  }
}
