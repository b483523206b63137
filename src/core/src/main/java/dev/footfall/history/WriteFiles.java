package dev.footfall.history;

import dev.footfall.config.Settings;
import dev.footfall.feature.EventTable;
import dev.footfall.pipeline.sink.JobClasses;
import dev.footfall.store.BulkEventWriter;
import dev.footfall.store.Store;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Writes each region's sorted events as HFiles, and gives the files' names once they are whole. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class WriteFiles extends KeyedProcessFunction<String, Item, String> {
  private final EventTable table;
  private final Settings settings;
  private final String staging;
  private final long stamp;
  private transient Store store;
  private transient BulkEventWriter writer;
  private transient boolean begun;

  WriteFiles(EventTable table, Settings settings, String staging, long stamp) {
    this.table = table;
    this.settings = settings;
    this.staging = staging;
    this.stamp = stamp;
  }

  @Override
  public void open(OpenContext context) {
    JobClasses.releaseWith(getRuntimeContext());
    store = Store.open(settings);
    writer = new BulkEventWriter(store, table, staging, stamp);
  }

  @Override
  public void processElement(Item event, Context context, Collector<String> out)
      throws IOException {
    if (!begun) {
      // In batch mode a key's timer fires after its last record and before the next key's first.
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
      begun = true;
    }
    writer.add(event.bytes(), event.order());
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<String> out) throws IOException {
    writer.finish().forEach(out::collect);
    begun = false;
  }

  @Override
  public void close() throws IOException {
    try (Store unused = store) {
      if (writer != null) {
        writer.close();
      }
    }
  }
}
