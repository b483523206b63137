package dev.footfall.erasure;

import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Carries requests to take an erased user's events out of one view, from {@code erase} to the
 * running job, and the job's answers back. Each request is a cell in the meta table, which the job
 * replaces with the answer. The command then deletes it.
 */
public final class RetractionRequests {
  /** One event of a key, as {@link AggregateInput#write} writes it. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Input(String key, byte[] event) {
    public static Input of(AggregateInput input) {
      ByteWriter out = new ByteWriter();
      input.write(out);
      return new Input(input.key(), out.toArray());
    }

    public AggregateInput read() {
      return AggregateInput.read(key, ByteReader.of(event));
    }
  }

  /**
   * A request for the keys of one key group, or its answer.
   *
   * @param job the id of the Flink job that has counted the events. No other job may apply the
   *     request.
   * @param measures in a request, the fingerprints of the view's measures in order. In an answer,
   *     those that the events may still affect.
   * @param inputs empty in an answer
   */
  public record Request(String job, List<String> measures, List<Input> inputs) {
    boolean answered() {
      return inputs.isEmpty();
    }
  }

  private final MetaTable meta;
  private final String row;

  public RetractionRequests(MetaTable meta, String pipeline, String view) {
    this.meta = meta;
    row = "retractions:" + view + ":" + pipeline;
  }

  /**
   * Stores a task's answers, and returns the requests that still wait, by id.
   *
   * @param answers the measures that remain, by the request's id
   */
  public Map<String, Request> exchange(Map<String, List<String>> answers) {
    Map<String, Request> waiting = new HashMap<>();
    meta.readRow(row, Request.class)
        .forEach(
            (id, stored) -> {
              List<String> remaining = answers.get(id);
              if (remaining != null && !stored.value().answered()) {
                meta.replace(
                    row, id, stored, new Request(stored.value().job(), remaining, List.of()));
              } else if (!stored.value().answered()) {
                waiting.put(id, stored.value());
              }
            });
    return waiting;
  }

  void submit(String user, long instant, int keyGroup, Request request) {
    meta.write(row, Erasures.hash(user) + " " + instant + " " + keyGroup, request);
  }

  /** Returns a user's requests and answers, by id. */
  Map<String, Request> of(String user) {
    Map<String, Request> found = new HashMap<>();
    String prefix = Erasures.hash(user);
    meta.readRow(row, Request.class).forEach((id, stored) -> found.put(id, stored.value()));
    found.keySet().removeIf(id -> !id.startsWith(prefix));
    return found;
  }

  void delete(String user) {
    List<String> ids = List.copyOf(of(user).keySet());
    if (!ids.isEmpty()) {
      meta.delete(row, ids);
    }
  }
}
