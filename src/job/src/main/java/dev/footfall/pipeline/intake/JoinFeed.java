package dev.footfall.pipeline.intake;

import dev.footfall.event.EventRow;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.JoinProgress;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.Lookups;
import dev.footfall.pipeline.runtime.StartPosition;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.source.JoinGate;
import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.store.meta.Offsets;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.jspecify.annotations.Nullable;

/**
 * One intake task's dealings with the join operators. It addresses events and versions to them,
 * tells them how far it has read the joined tables, and opens the {@link JoinGate} as far as they
 * have come.
 */
final class JoinFeed {
  private final Definitions definitions;
  private final StartPosition start;
  private final JoinProgress joins;
  private final BiConsumer<Supplier<String>, Rejection> leftOut;
  private final int task;
  private final List<String> receivers;

  // These are by the table's index in the definitions.
  private final List<Boolean> joined;
  private final List<Lookups> lookups;

  /** Null if the job has no join, or reads files, which it does in the right order. */
  private @Nullable JoinGate gate;

  JoinFeed(
      Definitions definitions,
      StartPosition start,
      JoinProgress joins,
      StreamingRuntimeContext runtime,
      BiConsumer<Supplier<String>, Rejection> leftOut) {
    this.definitions = definitions;
    this.start = start;
    this.joins = joins;
    this.leftOut = leftOut;
    TaskInfo info = runtime.getTaskInfo();
    task = info.getIndexOfThisSubtask();
    receivers = KeyGroups.of(info).anchorOfEachTask(info.getNumberOfParallelSubtasks());
    joined =
        definitions.tables().stream().map(table -> table.isJoinedBy(definitions.tables())).toList();
    lookups =
        definitions.tables().stream()
            .map(table -> new Lookups(table, runtime.getUserCodeClassLoader()))
            .toList();
  }

  void use(JoinGate sources) {
    gate = sources;
  }

  /** Returns a record in the form that the next operator needs. This is the per-event path. */
  UserInput address(EvaluatedEvent evaluated, EventRow row, SourceRecord.Received received) {
    int table = evaluated.table();
    if (joined.get(table)) {
      // No event of this pipeline can have missed what was there before it first started.
      long backlog =
          Offsets.at(
              start.table(table).history().reader().backlog(), evaluated.position().partition());
      boolean mayBeLate = hasAppendTime(received) && evaluated.position().offset() >= backlog;
      return new JoinInput.Version(evaluated, mayBeLate ? received.arrival() : 0, false);
    } else if (definitions.tables().get(table).joins().isEmpty()) {
      return evaluated;
    }
    JoinInput.Lookup event =
        new JoinInput.Lookup(
            null,
            evaluated,
            row.cells(),
            Map.of(),
            hasAppendTime(received) ? received.arrival() : Long.MAX_VALUE,
            received.record().origin(),
            null);
    return lookups.get(table).forStage(0, event, cause -> leftOut.accept(received::place, cause));
  }

  /** Whether the joins have all the versions that existed when the task started. */
  boolean isReady() {
    return gate == null ? !joined.contains(true) : gate.hasOpened();
  }

  /**
   * Reports and learns the progress. {@code loading} says that a fill has versions left to send.
   */
  void tick(
      Map<LogPartition, PartitionProgress> partitions, boolean loading, Consumer<UserInput> out) {
    if (gate == null) {
      return;
    }
    long wall = System.currentTimeMillis();
    long upTo = wall;
    int own = 0;
    for (Map.Entry<LogPartition, PartitionProgress> partition : partitions.entrySet()) {
      if (joined.get(partition.getKey().table())) {
        upTo = Math.min(upTo, partition.getValue().readableAt());
        own++;
      }
    }
    if (gate.isBounded()) {
      upTo = gate.versionsEnded() ? Long.MAX_VALUE : JoinProgress.UNKNOWN;
    }
    for (String receiver : receivers) {
      out.accept(
          new JoinInput.Progress(
              receiver, task, loading ? JoinProgress.UNKNOWN : upTo, own, gate.allPartitions()));
    }

    gate.advance(joins.slowest());
    if (gate.needsAdvance(wall)) {
      joins.refresh();
    }
  }

  void close() {
    joins.close();
  }

  /** From files, all versions are known, whenever they were sent. */
  private static boolean hasAppendTime(SourceRecord.Received received) {
    return received.producerTimestamp() == SourceRecord.Received.NO_PRODUCER_TIMESTAMP
        && received.record().origin() == null;
  }
}
