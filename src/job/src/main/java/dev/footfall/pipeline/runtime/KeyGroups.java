package dev.footfall.pipeline.runtime;

import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Some consecutive key groups. A group's anchor is the least decimal number that falls in it. */
public record KeyGroups(int total, KeyGroupRange range) {
  public static KeyGroups of(TaskInfo task) {
    return new KeyGroups(task.getMaxNumberOfParallelSubtasks(), task);
  }

  /** The task's part of so many groups. */
  public KeyGroups(int total, TaskInfo task) {
    this(
        total,
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            total, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask()));
  }

  /** Those of every task. */
  public KeyGroups all() {
    return new KeyGroups(total, KeyGroupRange.of(0, total - 1));
  }

  public int count() {
    return range.getNumberOfKeyGroups();
  }

  /** The place of the key's group among these. */
  public int place(String key) {
    return KeyGroupRangeAssignment.assignToKeyGroup(key, total) - range.getStartKeyGroup();
  }

  public boolean holds(String key) {
    return place(key) >= 0 && place(key) < count();
  }

  public List<String> anchors() {
    String[] anchors = new String[count()];
    int found = 0;
    for (int number = 0; found < anchors.length; number++) {
      String key = Integer.toString(number);
      int place = place(key);
      if (place >= 0 && place < anchors.length && anchors[place] == null) {
        anchors[place] = key;
        found++;
      }
    }
    return Arrays.asList(anchors);
  }
}
