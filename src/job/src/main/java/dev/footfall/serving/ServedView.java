package dev.footfall.serving;

import dev.footfall.UnavailableException;
import dev.footfall.eval.InputReader;
import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.serving.Answer.InputRow;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.TableKey;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One compiled version of a request view. Use one to parse and answer a request, and ask the {@link
 * RequestService} again for the next, since an upgrade replaces it. It is safe for use by many
 * threads.
 */
public final class ServedView {
  /** Everything that serves one request at a time. */
  private record Worker(
      RequestEvaluator evaluator, IdentityHashMap<RequestView.Input, StoredInput.Reader> readers) {}

  private final RequestView view;
  private final String pipeline;
  private final ZoneId zone;
  private final Map<String, Map<String, String>> fingerprints;
  private final List<StoredInput> inputs;
  private final Pool<Worker> workers;

  ServedView(Reads reads, Manifest stored, Definitions definitions, RequestView view, int workers) {
    this.view = view;
    pipeline = stored.pipeline();
    zone = definitions.zone();
    fingerprints = InputFingerprints.of(definitions, view);
    inputs = view.inputs().stream().map(each -> input(reads, stored, definitions, each)).toList();
    this.workers = new Pool<>(() -> open(reads.userCode()), workers, reads.threads());
  }

  public RequestView view() {
    return view;
  }

  public String pipeline() {
    return pipeline;
  }

  /** The time zone of the pipeline's definitions. */
  public ZoneId zone() {
    return zone;
  }

  /**
   * Reads the inputs and computes the view for each row.
   *
   * @param rows the values of the request's columns, which must not be changed afterwards
   * @throws UnavailableException if HBase fails or the deadline passes
   */
  public Answer answer(List<@Nullable Object[]> rows, Deadline deadline) {
    Worker worker = deadline.hasPassed() ? null : workers.take(deadline);
    if (worker == null) {
      throw late();
    }
    try {
      long now = System.currentTimeMillis();
      Reading reading = new Reading(worker, now, deadline);
      List<@Nullable Object[]> outputs = worker.evaluator().evaluate(rows, now, reading);
      if (deadline.hasPassed()) {
        throw late();
      }
      return new Answer(
          pipeline, view, fingerprints, now, rows, outputs, reading.read, reading.joins);
    } finally {
      workers.giveBack(worker);
    }
  }

  /** Returns how many requests it can answer at the same time without opening anything. */
  int workers() {
    return workers.size();
  }

  void refresh() {
    inputs.forEach(StoredInput::refresh);
  }

  /** Does the work that would slow the first request, with a row of NULLs. */
  void warmUp(Deadline deadline) {
    inputs.forEach(input -> input.warmUp(deadline));
    answer(List.<@Nullable Object[]>of(new Object[view.request().size()]), deadline);
  }

  private static StoredInput input(
      Reads reads, Manifest stored, Definitions definitions, RequestView.Input input) {
    if (input.keyed()) {
      EventTable table = definitions.table(input.name());
      TableKey key = new TableKey(stored.pipeline(), definitions.idOf(table));
      return new KeyedTableInput(reads, input, table, key);
    }
    return new StoredViewInput(
        reads, input, definitions.view(input.name()), stored.view(input.name()).orElseThrow());
  }

  private Worker open(ClassLoader userCode) {
    IdentityHashMap<RequestView.Input, StoredInput.Reader> readers = new IdentityHashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      readers.put(view.inputs().get(i), inputs.get(i).open());
    }
    return new Worker(new RequestEvaluator(view, userCode), readers);
  }

  private UnavailableException late() {
    return new UnavailableException(
        "The deadline passed before %s was computed. Send fewer rows, or allow more time."
            .formatted(view.name()),
        new TimeoutException());
  }

  /** Makes the reads of one request, and keeps what they found. */
  private final class Reading implements InputReader {
    final List<InputRow> read = new ArrayList<>();
    final List<Answer.Join> joins = new ArrayList<>();
    private final Worker worker;
    private final long now;
    private final Deadline deadline;

    Reading(Worker worker, long now, Deadline deadline) {
      this.worker = worker;
      this.now = now;
      this.deadline = deadline;
    }

    @Override
    public Supplier<List<@Nullable Object[]>> start(
        RequestView.Input input, List<List<String>> keys) {
      if (deadline.hasPassed()) {
        throw late();
      }
      Supplier<List<InputRow>> reply =
          Objects.requireNonNull(worker.readers().get(input)).start(keys, now, deadline);
      return () -> {
        List<InputRow> rows = reply.get();
        read.addAll(rows);
        List<@Nullable Object[]> values = new ArrayList<>(rows.size());
        rows.forEach(row -> values.add(row.values()));
        return values;
      };
    }

    @Override
    public void joined(int row, RequestView.Input input, List<String> key) {
      joins.add(new Answer.Join(row, input, key));
    }
  }
}
