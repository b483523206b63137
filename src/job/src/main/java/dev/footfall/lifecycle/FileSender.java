package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Sends files of events to the event table's topic, for {@code send} and {@code run --input}. */
public final class FileSender {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  private FileSender() {}

  /**
   * Sends every record of a file or folder. The topic must exist. Throws if there are no records.
   */
  public static void send(
      Location input, EventTable table, Settings settings, Consumer<String> progress) {
    RecordFiles.checkQuotes(input, table);
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    try (RecordFiles files = RecordFiles.open(input, table);
        Publisher publisher = new Publisher(table, settings, userCode)) {
      long sent = publisher.publish(files, everyFewSeconds(files, progress));
      if (sent == 0) {
        throw new FootfallException(input + " holds no records.");
      }
      progress.accept(
          "Sent %,d record%s to %s.".formatted(sent, sent == 1 ? "" : "s", table.topic()));
      if (publisher.undecodable() > 0) {
        progress.accept(
            "The job will reject %,d of them to %s; `footfall compute` shows why."
                .formatted(publisher.undecodable(), Topics.deadLetters(table)));
      }
    }
  }

  private static LongConsumer everyFewSeconds(RecordFiles files, Consumer<String> progress) {
    return new LongConsumer() {
      private long shown = System.nanoTime();

      @Override
      public void accept(long sent) {
        if (System.nanoTime() - shown >= PROGRESS_NANOS) {
          shown = System.nanoTime();
          long percent = 100 * files.bytesRead() / Math.max(1, files.totalBytes());
          progress.accept("Sending: %,d records, %d%%".formatted(sent, percent));
        }
      }
    };
  }
}
