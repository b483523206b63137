package dev.footfall.pipeline.sink;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.EventWrite;
import dev.footfall.store.Store;
import dev.footfall.writer.EventWriter;
import dev.footfall.writer.WriteObserver;
import java.util.List;
import org.apache.flink.api.common.TaskInfo;

/**
 * Writes accepted events and their index rows to HBase. The pipeline's definitions must have been
 * installed first.
 */
public final class EventSink extends StoreSink<EventWrite, EventWriter> {
  private static final long serialVersionUID = 1L;

  private final List<EventWriter.Target> tables;

  public EventSink(Settings settings, List<EventWriter.Target> tables) {
    super(settings);
    this.tables = tables;
  }

  @Override
  EventWriter open(Store store, String job, TaskInfo task, WriteObserver observer) {
    return new EventWriter(store, tables, task.getNumberOfParallelSubtasks(), observer)
        .sweeping(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
  }

  @Override
  void write(EventWriter writer, EventWrite write) throws InterruptedException {
    writer.write(write.table(), write.event());
    if (write.index()) {
      writer.index(write.event());
    }
  }
}
