package dev.footfall.pipeline.user;

import java.time.Duration;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeinfo.Types;

/** For the current key, the texts that were first seen within some length of wall time. */
final class TtlSetState {
  private final MapState<String, Boolean> seen;

  TtlSetState(KeyedStateStore store, String name, Duration memory) {
    MapStateDescriptor<String, Boolean> descriptor =
        new MapStateDescriptor<>(name, Types.STRING, Types.BOOLEAN);
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(memory).build());
    seen = store.getMapState(descriptor);
  }

  /** Returns whether the text is new. */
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
