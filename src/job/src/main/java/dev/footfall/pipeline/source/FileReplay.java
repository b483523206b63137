package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.file.EventFiles;
import dev.footfall.schema.EventTable;
import java.nio.file.Path;
import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** Reads local files once, in order, as if they were a topic with one partition. */
@SuppressWarnings("deprecation") // One reader with no state needs none of the newer interface.
public final class FileReplay implements SourceFunction<SourceRecord> {
  private static final long serialVersionUID = 1L;

  private final String path;
  private final EventTable table;
  private volatile boolean cancelled;

  public FileReplay(Path path, EventTable table) {
    this.path = path.toString();
    this.table = table;
  }

  @Override
  public void run(SourceContext<SourceRecord> context) {
    try (EventFiles files = EventFiles.open(Path.of(path), table)) {
      for (long offset = 0; !cancelled && files.hasNext(); offset++) {
        SourceRecord record =
            new SourceRecord.Received(
                files.next(), new Position(0, offset), System.currentTimeMillis());
        synchronized (context.getCheckpointLock()) {
          context.collect(record);
        }
      }
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }
}
