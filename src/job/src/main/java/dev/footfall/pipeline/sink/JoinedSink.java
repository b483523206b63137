package dev.footfall.pipeline.sink;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.store.Store;
import dev.footfall.writer.EventWriter;
import dev.footfall.writer.WriteObserver;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;

/**
 * Stores what older events have seen through joins during a fill, so that readers agree with it.
 */
public final class JoinedSink extends StoreSink<UserInput.Joined, EventWriter> {
  private static final long serialVersionUID = 1L;

  private final List<EventWriter.Target> tables;

  public JoinedSink(Settings settings, List<EventWriter.Target> tables) {
    super(settings);
    this.tables = tables;
  }

  @Override
  EventWriter open(Store store, String job, TaskInfo task, WriteObserver observer) {
    return new EventWriter(store, tables, task.getNumberOfParallelSubtasks(), observer);
  }

  @Override
  void write(EventWriter writer, UserInput.Joined joined) throws InterruptedException {
    writer.writeJoined(joined.rowKey(), joined.cellTimestamp(), joined.rows());
  }
}
