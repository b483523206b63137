package dev.footfall.pipeline.runtime;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * A range of Flink key groups, usually those of one task.
 *
 * <p>Each key group has an <em>anchor</em>, which is the smallest decimal number whose text hashes
 * to the group. Anchors serve as keys for sending a record to every group, and for storing state
 * that belongs to a whole group, so they are part of the savepoint format.
 */
public record KeyGroups(int total, KeyGroupRange range) {
  public static KeyGroups of(TaskInfo task) {
    return new KeyGroups(task.getMaxNumberOfParallelSubtasks(), task);
  }

  /** Creates the task's share of {@code total} key groups. */
  public KeyGroups(int total, TaskInfo task) {
    this(
        total,
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            total, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask()));
  }

  /** Returns the key groups of all tasks. */
  public KeyGroups all() {
    return new KeyGroups(total, KeyGroupRange.of(0, total - 1));
  }

  public int count() {
    return range.getNumberOfKeyGroups();
  }

  /** Returns the index of the key's group, counted from the start of this range. */
  public int indexOf(String key) {
    return KeyGroupRangeAssignment.assignToKeyGroup(key, total) - range.getStartKeyGroup();
  }

  public boolean holds(String key) {
    return indexOf(key) >= 0 && indexOf(key) < count();
  }

  /** Returns an anchor for each of this many tasks, with which a record reaches that task. */
  public List<String> anchorOfEachTask(int tasks) {
    List<String> anchors = all().anchors();
    return IntStream.range(0, tasks)
        .mapToObj(
            task ->
                anchors.get(
                    KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(total, tasks, task)
                        .getStartKeyGroup()))
        .toList();
  }

  public List<String> anchors() {
    String[] anchors = new String[count()];
    int found = 0;
    for (int number = 0; found < anchors.length; number++) {
      String key = Integer.toString(number);
      int index = indexOf(key);
      if (index >= 0 && index < anchors.length && anchors[index] == null) {
        anchors[index] = key;
        found++;
      }
    }
    return Arrays.asList(anchors);
  }
}
