package dev.footfall.batch.load;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.config.Settings;
import dev.footfall.history.EventHistory;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last stage of a backfill. It receives the events of one region at a time, writes those that
 * are not stored yet to HFiles, and emits the files' paths when the region is complete.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class HFileWriteOperator extends SortedPass<String> {
  private final EventTable table;
  private final Settings settings;
  private final Staging staging;
  private final StoredStream load;
  private final History earlier;
  private transient Store store;
  private transient BulkEventWriter writer;
  private transient LoadCounts counts;
  private transient @Nullable EarlierLoads matcher;

  HFileWriteOperator(
      EventTable table, Settings settings, Staging staging, StoredStream load, History earlier) {
    this.table = table;
    this.settings = settings;
    this.staging = staging;
    this.load = load;
    this.earlier = earlier;
  }

  @Override
  public void open() {
    JobClasses.releaseWith(getRuntimeContext());
    store = Store.open(settings);
    counts = new LoadCounts(getRuntimeContext());
    matcher =
        earlier.loads().isEmpty()
            ? null
            : new EarlierLoads(
                new EventHistory(
                    store, earlier, table, getRuntimeContext().getUserCodeClassLoader()),
                load,
                counts);
    writer =
        new BulkEventWriter(
            store,
            table,
            staging,
            Objects.requireNonNull(load.load()).at(),
            matcher,
            counts::added);
  }

  @Override
  protected void visit(SortRecord event) throws IOException {
    writer.add(event.bytes(), event.order());
  }

  @Override
  protected void endOfKey() throws IOException {
    writer.finish().forEach(this::emit);
    counts.flush();
  }

  @Override
  public void close() throws Exception {
    super.close();
    try (Store unused = store) {
      if (matcher != null) {
        matcher.close();
      }
      if (writer != null) {
        writer.close();
      }
    }
  }
}
