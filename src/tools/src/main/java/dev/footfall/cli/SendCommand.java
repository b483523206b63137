package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.file.EventFiles;
import dev.footfall.local.Service;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Publishes files of events. */
@Command(
    name = "send",
    description = "Publish a file or folder of events to the event table's topic.",
    footer = {"%nExample:", "  footfall send --sql sql/features.sql --input events.jsonl"})
final class SendCommand implements Runnable {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "A JSON Lines or CSV file, plain or .gz, or a folder of them.")
  Path input;

  @Override
  public void run() {
    EventTable table = sql.compile().events();
    EventFiles.check(input, table).forEach(spec.commandLine().getErr()::println);
    Settings settings = cluster.connect(Service.KAFKA);
    try (Topics topics = new Topics(settings)) {
      topics.ensure(table);
    }
    publish(input, table, settings, spec.commandLine().getErr());
  }

  /** Publishes to a topic that exists, showing progress, and returns the number of records. */
  static long publish(Path input, EventTable table, Settings settings, PrintWriter err) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    try (EventFiles files = EventFiles.open(input, table);
        Publisher publisher = new Publisher(table, settings, userCode)) {
      long sent = publisher.publish(files, progress(files, err));
      if (sent == 0) {
        throw new FootfallException(input + " holds no records.");
      }
      err.printf("Sent %,d records to %s.%n", sent, table.topic());
      if (publisher.undecodable() > 0) {
        err.printf(
            "The job will reject %,d of them to %s; `footfall compute` shows why.%n",
            publisher.undecodable(), Topics.deadLetters(table));
      }
      return sent;
    }
  }

  private static LongConsumer progress(EventFiles files, PrintWriter err) {
    return new LongConsumer() {
      private long shown = System.nanoTime();

      @Override
      public void accept(long sent) {
        if (System.nanoTime() - shown >= PROGRESS_NANOS) {
          shown = System.nanoTime();
          long percent = 100 * files.bytesRead() / Math.max(1, files.totalBytes());
          err.printf("Sending: %,d records, %d%%%n", sent, percent);
        }
      }
    };
  }
}
