package dev.footfall.pipeline.view;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.erasure.RetractionRequests;
import dev.footfall.feature.View;
import dev.footfall.window.Slots;
import dev.footfall.window.ViewWindows;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * Applies each request to retract an erased user's events exactly once, in one window task.
 *
 * <p>The ids of the applied requests are checkpointed together with the windows, so a restart
 * neither loses nor repeats one. A request is answered only when a completed checkpoint has it. Its
 * id is forgotten once it no longer waits.
 */
final class RetractionTracker {
  /** Savepoint format 1 stored too little about these to subtract from them. */
  private static final Set<AggregateFunction> LACKING_IN_FORMAT_1 =
      EnumSet.of(
          AggregateFunction.COUNT_DISTINCT,
          AggregateFunction.DECAYED_SUM,
          AggregateFunction.VAR_POP,
          AggregateFunction.VAR_SAMP,
          AggregateFunction.STDDEV_POP,
          AggregateFunction.STDDEV_SAMP,
          AggregateFunction.SKEWNESS,
          AggregateFunction.KURTOSIS);

  private final ViewWindows windows;
  private final List<String> measures;
  private final BitSet retractable = new BitSet();
  private final Predicate<RetractionRequests.Request> isOwn;

  /** The measures that each applied request could not change, by its id. */
  private final Map<String, List<String>> applied;

  private final NavigableMap<Long, Set<String>> byCheckpoint = new TreeMap<>();
  private final Queue<Map<String, RetractionRequests.Request>> fetched =
      new ConcurrentLinkedQueue<>();

  /**
   * Creates the tracker. {@code isOwn} says whether a request is for this job and this task's keys.
   */
  RetractionTracker(
      View view,
      ViewWindows windows,
      Slots slots,
      ViewState restored,
      Predicate<RetractionRequests.Request> isOwn) {
    this.windows = windows;
    this.isOwn = isOwn;
    measures = view.fingerprints();
    applied = new HashMap<>(restored.retractions());
    for (int i = 0; i < measures.size(); i++) {
      retractable.set(
          i,
          slots.of(measures.get(i)) >= restored.format1Slots()
              || !LACKING_IN_FORMAT_1.contains(view.measures().get(i).call().function()));
    }
  }

  /** Receives the waiting requests, on any thread. */
  void receive(Map<String, RetractionRequests.Request> waiting) {
    fetched.add(waiting);
  }

  /** Applies the requests that have been received. */
  void applyReceived() {
    for (var waiting = fetched.poll(); waiting != null; waiting = fetched.poll()) {
      applied.keySet().retainAll(waiting.keySet());
      waiting.forEach(
          (id, request) -> {
            if (isOwn.test(request)) {
              applied.computeIfAbsent(id, unused -> apply(request));
            }
          });
    }
  }

  /** Returns the applied requests to store in a checkpoint. */
  Map<String, List<String>> snapshot(long checkpoint) {
    byCheckpoint.put(checkpoint, Set.copyOf(applied.keySet()));
    return applied;
  }

  /** Returns the answers that a completed checkpoint allows. */
  Map<String, List<String>> answers(long checkpoint) {
    Map<String, List<String>> answers = new HashMap<>(applied);
    answers.keySet().retainAll(byCheckpoint.getOrDefault(checkpoint, Set.of()));
    byCheckpoint.headMap(checkpoint, true).clear();
    return answers;
  }

  private List<String> apply(RetractionRequests.Request request) {
    if (!request.measures().equals(measures)) {
      return request.measures();
    }
    BitSet remaining = new BitSet();
    remaining.set(0, measures.size());
    remaining.andNot(retractable);
    request.inputs().forEach(input -> remaining.or(windows.retract(input.read(), retractable)));
    return remaining.stream().mapToObj(measures::get).toList();
  }
}
