package dev.footfall.pipeline.intake;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.sink.Restarts;
import dev.footfall.pipeline.view.WindowInput;
import dev.footfall.store.EventReader;
import dev.footfall.store.KeyRange;
import dev.footfall.store.Page;
import dev.footfall.store.RowTidier;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.window.ViewKey;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Function;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Reads a task's parts in order, in a thread of its own, a few pages ahead of the task. */
final class FillReader implements AutoCloseable {
  private static final int PAGE_ROWS = 1_000;
  private static final int PAGES_AHEAD = 3;

  /** A page of the current part. {@code rest} is null at the part's end. */
  record Chunk(List<UserInput> inputs, int rowsRead, long newest, @Nullable KeyRange rest) {}

  private final Definitions definitions;
  private final Settings settings;
  private final long limit;
  private final ClassLoader userCode;
  private final BlockingQueue<Chunk> chunks = new ArrayBlockingQueue<>(PAGES_AHEAD);
  private final Thread thread;
  private volatile @Nullable Throwable failure;

  private FillReader(
      List<FillPart> parts,
      Definitions definitions,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    this.definitions = definitions;
    this.settings = settings;
    this.limit = limit;
    this.userCode = userCode;
    thread = new Thread(() -> readAll(parts), "footfall-fill");
  }

  static FillReader start(
      List<FillPart> parts,
      Definitions definitions,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    FillReader reader = new FillReader(parts, definitions, settings, limit, userCode);
    reader.thread.setDaemon(true);
    reader.thread.start();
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
    thread.interrupt();
  }

  private void readAll(List<FillPart> parts) {
    try (Store store = Store.open(settings)) {
      for (FillPart part : parts) {
        Function<KeyRange, Chunk> pages =
            part instanceof FillPart.Events events
                ? events(store, events)
                : rows(store, (FillPart.Rows) part);
        for (KeyRange rest = part.range(); rest != null; ) {
          Chunk chunk = pages.apply(rest);
          chunks.put(chunk);
          rest = chunk.rest();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
    }
  }

  private Function<KeyRange, Chunk> events(Store store, FillPart.Events part) {
    EventReader events = store.events();
    PastEvents past = new PastEvents(part, definitions, store, settings, limit, userCode);
    return range -> {
      Page<StoredEvent> page = events.next(range, PAGE_ROWS);
      return new Chunk(past.inputs(page.items()), page.rowsRead(), past.newest(), page.rest());
    };
  }

  /** A dropped view's rows are tidied, and nothing is sent. */
  private Function<KeyRange, Chunk> rows(Store store, FillPart.Rows part) {
    String view = part.view();
    RowTidier tidier = store.tidier(definitions.pipeline(), view);
    int place = definitions.views().stream().map(View::name).toList().indexOf(view);
    return range -> {
      Page<List<String>> page = tidier.next(range, PAGE_ROWS);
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
      return new Chunk(inputs, page.rowsRead(), Long.MIN_VALUE, page.rest());
    };
  }
}
