package dev.footfall.erasure;

import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
   * A request for the keys of one key group.
   *
   * @param job the id of the Flink job that has counted the events. No other job may apply the
   *     request.
   * @param measures the fingerprints of the view's measures, in order
   * @param inputs emptied when the job answers
   * @param remaining the job's answer, which lists the measures that the events may still affect.
   *     It is null until then.
   */
  public record Request(
      String job, List<String> measures, List<Input> inputs, @Nullable List<String> remaining) {
    Request answered(List<String> answer) {
      return new Request(job, measures, List.of(), answer);
    }
  }

  /**
   * The row that lists where each user has requests, so that they can be deleted even if their view
   * is gone.
   */
  private static final String INDEX = "retractions";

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
              boolean waits = stored.value().remaining() == null;
              if (waits && remaining != null) {
                meta.replace(row, id, stored, stored.value().answered(remaining));
              } else if (waits) {
                waiting.put(id, stored.value());
              }
            });
    return waiting;
  }

  void submit(String user, long instant, int keyGroup, Request request) {
    meta.write(INDEX, Erasures.hash(user) + " " + row, row);
    meta.write(row, Erasures.hash(user) + " " + instant + " " + keyGroup, request);
  }

  /** Returns the answers that a user's requests have so far. */
  List<List<String>> answers(String user) {
    return cellsOf(user, meta, row, Request.class).values().stream()
        .flatMap(request -> Stream.ofNullable(request.value().remaining()))
        .toList();
  }

  /** Deletes a user's requests to all views. */
  static void deleteAll(MetaTable meta, String user) {
    cellsOf(user, meta, INDEX, String.class)
        .forEach(
            (cell, row) -> {
              List<String> ids =
                  List.copyOf(cellsOf(user, meta, row.value(), Request.class).keySet());
              if (!ids.isEmpty()) {
                meta.delete(row.value(), ids);
              }
              meta.delete(INDEX, List.of(cell));
            });
  }

  private static <T> Map<String, MetaTable.Stored<T>> cellsOf(
      String user, MetaTable meta, String row, Class<T> type) {
    String prefix = Erasures.hash(user);
    Map<String, MetaTable.Stored<T>> cells = new HashMap<>(meta.readRow(row, type));
    cells.keySet().removeIf(cell -> !cell.startsWith(prefix));
    return cells;
  }
}
