package dev.footfall.pipeline.fill;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.StoredData;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.HistoryExtent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a task's splits in order, in the background. It stays at most a few pages ahead of the
 * task, which never has to wait for HBase.
 */
final class FillReader implements AutoCloseable {
  private static final int PAGE_ROWS = 1_000;
  private static final int PAGES_AHEAD = 3;

  /** A page of the current split. {@code rest} is the split's unread range, or null at its end. */
  record Page(
      List<UserInput> inputs,
      List<FillInputs.LeftOut> leftOut,
      int rowsRead,
      long newest,
      @Nullable KeyRange rest) {}

  private final Definitions definitions;
  private final FillState planned;
  private final Settings settings;
  private final long limit;
  private final JobMetadata metadata;
  private final ClassLoader userCode;
  private final BlockingQueue<Page> pages = new ArrayBlockingQueue<>(PAGES_AHEAD);
  private @Nullable Future<?> work;
  private volatile @Nullable Throwable failure;

  private FillReader(
      Definitions definitions,
      FillState planned,
      Settings settings,
      long limit,
      JobMetadata metadata,
      ClassLoader userCode) {
    this.definitions = definitions;
    this.planned = planned;
    this.settings = settings;
    this.limit = limit;
    this.metadata = metadata;
    this.userCode = userCode;
  }

  static FillReader start(
      List<FillSplit> splits,
      Definitions definitions,
      FillState planned,
      Settings settings,
      long limit,
      JobMetadata metadata,
      ClassLoader userCode) {
    FillReader reader = new FillReader(definitions, planned, settings, limit, metadata, userCode);
    reader.work = metadata.runInBackground(() -> reader.readAll(splits));
    return reader;
  }

  /**
   * Returns the next page, or null if none is ready. If reading has failed, this throws, and the
   * task restarts from its checkpoint.
   */
  @Nullable Page poll() {
    Throwable cause = failure;
    if (cause != null) {
      throw Restarts.classify(new FlinkRuntimeException("Could not read stored rows", cause));
    }
    return pages.poll();
  }

  @Override
  public void close() {
    if (work != null) {
      work.cancel(true);
    }
  }

  private void readAll(List<FillSplit> splits) {
    try {
      for (FillSplit split : splits) {
        if (split instanceof FillSplit.Events events) {
          readEvents(events);
        } else if (split instanceof FillSplit.Versions versions) {
          readVersions(versions);
        } else {
          readRows((FillSplit.Rows) split);
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failure = e;
    }
  }

  private void readEvents(FillSplit.Events split) throws InterruptedException {
    FillInputs converter =
        new FillInputs(split, definitions, planned, metadata, settings, limit, userCode);
    readPages(
        converter.histories(),
        split.tables().stream().map(FillSplit.TablePart::extent).toList(),
        split.range(),
        (page, rest) ->
            new Page(
                converter.inputs(page),
                converter.takeLeftOut(),
                page.size(),
                converter.newest(),
                rest));
  }

  private void readVersions(FillSplit.Versions split) throws InterruptedException {
    int index = definitions.tableIds().indexOf(split.table());
    EventTable table = definitions.tables().get(index);
    readPages(
        List.of(new TableHistory(table, planned.history(split.table()))),
        List.of(split.extent()),
        split.range(),
        (page, rest) -> {
          List<UserInput> inputs = new ArrayList<>();
          for (PastEvent stored : page) {
            EventRow row = stored.row();
            if (row != null) {
              inputs.add(
                  new JoinInput.Version(
                      StoredInputs.version(index, table, stored, row, List.of()), 0, true));
            }
          }
          return new Page(inputs, List.of(), page.size(), Long.MIN_VALUE, rest);
        });
  }

  /**
   * Reads stored events or versions. A page never ends between rows with the same user and time,
   * because those may be copies of one event and must be compared together.
   */
  private void readPages(
      List<TableHistory> histories,
      List<HistoryExtent> extents,
      KeyRange range,
      BiFunction<List<PastEvent>, @Nullable KeyRange, Page> convert)
      throws InterruptedException {
    try (Stream<PastEvent> events = metadata.storedData().events(histories).scan(extents, range)) {
      List<PastEvent> page = new ArrayList<>();
      for (Iterator<PastEvent> rest = events.iterator(); rest.hasNext(); ) {
        PastEvent event = rest.next();
        if (page.size() >= PAGE_ROWS
            && !event.stored().hasSameUserAndTime(page.get(page.size() - 1).stored())) {
          Event first = event.stored().event();
          pages.put(
              convert.apply(
                  page,
                  new KeyRange(EventKey.justBefore(first.user(), first.time()), range.stop())));
          page.clear();
        }
        page.add(event);
      }
      pages.put(convert.apply(page, null));
    }
  }

  /**
   * Reads a split of a view's rows. For a dropped view, the rows are cleaned and nothing is
   * emitted.
   */
  private void readRows(FillSplit.Rows split) throws InterruptedException {
    StoredData.RowKeys rows = metadata.storedData().rowKeys(split.view());
    int viewIndex = definitions.views().stream().map(View::name).toList().indexOf(split.view());
    for (KeyRange rest = split.range(); rest != null; ) {
      ScanPage<List<String>> page = rows.next(rest, PAGE_ROWS);
      List<UserInput> inputs =
          page.items().stream()
              .filter(columns -> viewIndex >= 0)
              .map(columns -> ViewKey.of(columns.toArray()))
              .<UserInput>map(
                  key ->
                      new UserInput.ForView(
                          key,
                          viewIndex,
                          split.orphans()
                              ? new WindowInput.Orphan(key)
                              : new WindowInput.Rewrite(key)))
              .toList();
      rest = page.rest();
      pages.put(new Page(inputs, List.of(), page.rowsRead(), Long.MIN_VALUE, rest));
    }
  }
}
