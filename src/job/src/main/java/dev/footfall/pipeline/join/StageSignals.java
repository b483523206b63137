package dev.footfall.pipeline.join;

import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.JoinProgress;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Signals;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.TaskInfo;
import org.jspecify.annotations.Nullable;

/**
 * Passes the messages that are meant for every task through one join task. The join changes an
 * event's key, so a message that kept its own could be overtaken. Each is therefore reduced to one
 * copy, and sent again to all the next tasks.
 */
final class StageSignals {
  /** Progress is passed on when it has grown by this much. */
  private static final long PROGRESS_MILLIS = 40;

  private final TaskInfo task;
  private final KeyGroups groups;
  private final List<String> anchors;
  private final List<String> taskAnchors;
  private final Consumer<UserInput> out;
  private final @Nullable JoinProgress source;

  private final Map<Integer, Signals> byView = new HashMap<>();
  private final Set<Integer> startedTables = new HashSet<>();
  private final Map<Integer, JoinInput.Progress> bySender = new HashMap<>();
  private long passedOn = JoinProgress.UNKNOWN;

  /**
   * Creates the relay. Only the last stage has {@code source}, to which it reports its progress.
   */
  StageSignals(TaskInfo task, Consumer<UserInput> out, @Nullable JoinProgress source) {
    this.task = task;
    this.out = out;
    this.source = source;
    groups = KeyGroups.of(task);
    anchors = groups.all().anchors();
    taskAnchors = groups.anchorOfEachTask(task.getNumberOfParallelSubtasks());
  }

  void start(UserInput.Start start) {
    if (startedTables.add(start.table())) {
      anchors.forEach(
          anchor ->
              out.accept(
                  new UserInput.Start(
                      anchor,
                      start.table(),
                      start.held(),
                      start.idsSince(),
                      start.storedUntil(),
                      start.filling())));
    }
  }

  /** Whether every sender has sent all of its fill's versions. */
  boolean hasStoredVersions() {
    return passedOn != JoinProgress.UNKNOWN;
  }

  /** Whether the opening signals of this many views have been passed on. */
  boolean hasBegun(int views) {
    return byView.size() == views && byView.values().stream().allMatch(Signals::hasBegun);
  }

  void signal(int view, WindowInput.Signal signal) {
    if (byView.computeIfAbsent(view, unused -> new Signals(groups)).takesEffect(signal)) {
      int senders = task.getNumberOfParallelSubtasks();
      anchors.forEach(
          anchor -> out.accept(new UserInput.ForView(anchor, view, signal.to(anchor, senders))));
    }
  }

  void progress(JoinInput.Progress progress, long wall) {
    bySender.put(progress.sender(), progress);
    // A sender that has ended says that it is infinitely far, which must not outlast a restart.
    long upTo = wall;
    int partitions = 0;
    for (JoinInput.Progress each : bySender.values()) {
      upTo = Math.min(upTo, each.upTo());
      partitions += each.partitions();
    }
    if (bySender.size() < task.getNumberOfParallelSubtasks()
        || partitions < progress.allPartitions()
        || upTo == JoinProgress.UNKNOWN
        || upTo - PROGRESS_MILLIS < passedOn) {
      return;
    }

    passedOn = upTo;
    if (source != null) {
      source.report(upTo);
      return;
    }
    for (String anchor : taskAnchors) {
      out.accept(new JoinInput.Progress(anchor, task.getIndexOfThisSubtask(), upTo, 0, 0));
    }
  }
}
