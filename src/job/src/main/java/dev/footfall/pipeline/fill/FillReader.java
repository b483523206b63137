package dev.footfall.pipeline.fill;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.StoredData;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.History;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Reads a task's parts in order, in a thread of its own, a few pages ahead of the task. */
final class FillReader implements AutoCloseable {
  private static final int PAGE_ROWS = 1_000;
  private static final int PAGES_AHEAD = 3;

  /** A page of the current part. {@code rest} is null at the part's end. */
  record Chunk(
      List<UserInput> inputs,
      List<FillInputs.LeftOut> leftOut,
      int rowsRead,
      long newest,
      @Nullable KeyRange rest) {}

  private final Definitions definitions;
  private final History history;
  private final Settings settings;
  private final long limit;
  private final JobMetadata metadata;
  private final ClassLoader userCode;
  private final BlockingQueue<Chunk> chunks = new ArrayBlockingQueue<>(PAGES_AHEAD);
  private @Nullable Future<?> work;
  private volatile @Nullable Throwable failure;

  private FillReader(
      Definitions definitions,
      History history,
      Settings settings,
      long limit,
      JobMetadata metadata,
      ClassLoader userCode) {
    this.definitions = definitions;
    this.history = history;
    this.settings = settings;
    this.limit = limit;
    this.metadata = metadata;
    this.userCode = userCode;
  }

  static FillReader start(
      List<FillSplit> parts,
      Definitions definitions,
      History history,
      Settings settings,
      long limit,
      JobMetadata metadata,
      ClassLoader userCode) {
    FillReader reader = new FillReader(definitions, history, settings, limit, metadata, userCode);
    reader.work = metadata.runInBackground(() -> reader.readAll(parts));
    return reader;
  }

  /** The next page if it is ready. A failure fails the task, which goes on from its checkpoint. */
  @Nullable Chunk poll() {
    Throwable cause = failure;
    if (cause != null) {
      throw Restarts.classify(new FlinkRuntimeException("Could not read stored rows", cause));
    }
    return chunks.poll();
  }

  @Override
  public void close() {
    if (work != null) {
      work.cancel(true);
    }
  }

  private void readAll(List<FillSplit> parts) {
    try {
      for (FillSplit part : parts) {
        if (part instanceof FillSplit.Events events) {
          readEvents(events);
        } else {
          readRows((FillSplit.Rows) part);
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
    }
  }

  /** A page ends between two instants of the stored rows, since copies of an event share theirs. */
  private void readEvents(FillSplit.Events part) throws InterruptedException {
    FillInputs past =
        new FillInputs(part, definitions, history, metadata, settings, limit, userCode);
    try (Stream<PastEvent> events =
        metadata
            .storedData()
            .events(history, definitions.events())
            .scan(part.extent(), part.range())) {
      List<PastEvent> page = new ArrayList<>();
      for (Iterator<PastEvent> rest = events.iterator(); rest.hasNext(); ) {
        PastEvent event = rest.next();
        if (page.size() >= PAGE_ROWS
            && !event.stored().sharesInstant(page.get(page.size() - 1).stored())) {
          Event first = event.stored().event();
          chunks.put(
              new Chunk(
                  past.inputs(page),
                  past.takeLeftOut(),
                  page.size(),
                  past.newest(),
                  new KeyRange(
                      EventKey.justBefore(first.user(), first.time()), part.range().stop())));
          page.clear();
        }
        page.add(event);
      }
      chunks.put(
          new Chunk(past.inputs(page), past.takeLeftOut(), page.size(), past.newest(), null));
    }
  }

  /** A dropped view's rows are tidied, and nothing is sent. */
  private void readRows(FillSplit.Rows part) throws InterruptedException {
    StoredData.RowKeys rows = metadata.storedData().rowKeys(part.view());
    int place = definitions.views().stream().map(View::name).toList().indexOf(part.view());
    for (KeyRange rest = part.range(); rest != null; ) {
      ScanPage<List<String>> page = rows.next(rest, PAGE_ROWS);
      List<UserInput> inputs =
          page.items().stream()
              .filter(columns -> place >= 0)
              .map(columns -> ViewKey.of(columns.toArray()))
              .<UserInput>map(
                  key ->
                      new UserInput.ForView(
                          key,
                          place,
                          part.orphans()
                              ? new WindowInput.Orphan(key)
                              : new WindowInput.Rewrite(key)))
              .toList();
      rest = page.rest();
      chunks.put(new Chunk(inputs, List.of(), page.rowsRead(), Long.MIN_VALUE, rest));
    }
  }
}
