package dev.footfall.window;

import java.util.List;

/** The groups in which keys move between tasks: Flink's key groups. Timers are kept by shard. */
public interface KeyGroupLayout {
  /** For each shard of this task, a key in it that is the same in every run. */
  List<String> anchors();

  /** The place of the key's shard in {@link #anchors}. */
  int of(String key);
}
