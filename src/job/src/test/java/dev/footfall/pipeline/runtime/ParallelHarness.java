package dev.footfall.pipeline.runtime;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Runs all the tasks of one operator, each in Flink's operator test harness, so that a test can
 * checkpoint them together and restore them at any parallelism.
 */
public final class ParallelHarness<I, O> implements AutoCloseable {
  /** Few enough to keep the signals short, and divisible by every parallelism in the tests. */
  public static final KeyGroups KEY_GROUPS = new KeyGroups(12, KeyGroupRange.of(0, 11));

  /** The state of all tasks. */
  public record Checkpoint(long id, int parallelism, OperatorSubtaskState state) {}

  private final Supplier<OneInputStreamOperator<I, O>> operators;
  private final @Nullable KeySelector<I, String> keyOf;
  private final TypeInformation<O> outputType;
  private final List<OneInputStreamOperatorTestHarness<I, O>> tasks = new ArrayList<>();
  private long lastCheckpoint;

  /** Creates a harness with no tasks. The key selector is null for an operator that has no key. */
  public ParallelHarness(
      Supplier<OneInputStreamOperator<I, O>> operators,
      @Nullable KeySelector<I, String> keyOf,
      TypeInformation<O> outputType) {
    this.operators = operators;
    this.keyOf = keyOf;
    this.outputType = outputType;
  }

  /** Starts tasks that have no state. */
  public void start(int parallelism) throws Exception {
    restore(null, parallelism);
  }

  /** Stops the running tasks, dropping any output that was not taken, and starts new ones. */
  public void restore(@Nullable Checkpoint from, int parallelism) throws Exception {
    close();
    int groups = KEY_GROUPS.total();
    for (int index = 0; index < parallelism; index++) {
      OneInputStreamOperatorTestHarness<I, O> task =
          keyOf == null
              ? new OneInputStreamOperatorTestHarness<>(operators.get(), groups, parallelism, index)
              : new KeyedOneInputStreamOperatorTestHarness<>(
                  operators.get(), keyOf, Types.STRING, groups, parallelism, index);
      tasks.add(task);
      task.setup(outputType.createSerializer(new SerializerConfigImpl()));
      if (from != null) {
        task.initializeState(
            AbstractStreamOperatorTestHarness.repartitionOperatorState(
                from.state(), groups, from.parallelism(), parallelism, index));
      }
      task.open();
    }
  }

  public List<OneInputStreamOperatorTestHarness<I, O>> tasks() {
    return tasks;
  }

  /** Sends a record to the task that owns its key, or to the first task if there are no keys. */
  public void send(I record) throws Exception {
    int index =
        keyOf == null
            ? 0
            : KeyGroupRangeAssignment.assignKeyToParallelOperator(
                keyOf.getKey(record), KEY_GROUPS.total(), tasks.size());
    tasks.get(index).processElement(new StreamRecord<>(record));
  }

  /** Takes a checkpoint, but does not tell the tasks that it is complete. */
  public Checkpoint checkpoint() throws Exception {
    long id = ++lastCheckpoint;
    OperatorSubtaskState[] states = new OperatorSubtaskState[tasks.size()];
    for (int i = 0; i < states.length; i++) {
      tasks.get(i).prepareSnapshotPreBarrier(id);
      states[i] = tasks.get(i).snapshot(id, 0);
    }
    return new Checkpoint(
        id, states.length, AbstractStreamOperatorTestHarness.repackageState(states));
  }

  public void complete(Checkpoint checkpoint) throws Exception {
    for (var task : tasks) {
      task.notifyOfCompletedCheckpoint(checkpoint.id());
    }
  }

  /**
   * Advances processing time until the condition holds. The steps are so short that each timer
   * fires at most once between two checks.
   */
  public void runTimersUntil(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              for (var task : tasks) {
                task.setProcessingTime(task.getProcessingTime() + 2);
              }
              return condition.call();
            });
  }

  /** Removes and returns the records that the tasks have emitted. */
  public List<O> takeOutput() {
    List<O> records = new ArrayList<>();
    for (var task : tasks) {
      records.addAll(task.extractOutputValues());
      task.getOutput().clear();
    }
    return records;
  }

  /** Removes and returns the records that the tasks have emitted to a side output. */
  public <T> List<T> takeOutput(OutputTag<T> tag) {
    List<T> records = new ArrayList<>();
    for (var task : tasks) {
      Queue<StreamRecord<T>> emitted = task.getSideOutput(tag);
      while (emitted != null && !emitted.isEmpty()) {
        records.add(emitted.remove().getValue());
      }
    }
    return records;
  }

  /** Returns the counts of all tasks, added up as Flink adds up accumulators. */
  public RunReport report() {
    Map<String, Accumulator<?, ?>> merged = new HashMap<>();
    for (var task : tasks) {
      task.getEnvironment()
          .getAccumulatorRegistry()
          .getUserMap()
          .forEach(
              (name, accumulator) -> merged.merge(name, accumulator.clone(), ParallelHarness::add));
    }
    Map<String, Object> values = new HashMap<>();
    merged.forEach((name, accumulator) -> values.put(name, accumulator.getLocalValue()));
    return RunReport.of(values);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static Accumulator<?, ?> add(Accumulator sum, Accumulator other) {
    sum.merge(other);
    return sum;
  }

  @Override
  public void close() throws Exception {
    for (var task : tasks) {
      task.close();
    }
    tasks.clear();
  }
}
