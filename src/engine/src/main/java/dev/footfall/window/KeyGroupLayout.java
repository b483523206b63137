package dev.footfall.window;

import java.util.List;

/**
 * Describes the key groups that one task owns. Timers are stored for each key group, so that they
 * move with their keys when the job is rescaled.
 */
public interface KeyGroupLayout {
  /**
   * Returns an <em>anchor</em> for each key group: a key that belongs to the group and is the same
   * in every run. State that belongs to the whole group is stored under that key.
   */
  List<String> anchors();

  /** Returns the index in {@link #anchors} of the key's group. */
  int indexOf(String key);
}
