package dev.footfall.lifecycle;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.file.RecordFiles;
import dev.footfall.pipeline.topic.Publisher;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Sends files of events to their tables' topics, for {@code send} and {@code run --input}. */
public final class FileSender {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  private FileSender() {}

  /** Sends every record of the inputs. The topics must exist. Throws if there are no records. */
  public static void send(List<TableInput> given, Topics topics, Consumer<String> progress) {
    // Keyed tables go first, so that the events find the rows that they join.
    List<TableInput> inputs =
        given.stream().sorted(Comparator.comparing(input -> !input.table().keyed())).toList();
    List<EventTable> targets = inputs.stream().map(input -> target(input.table(), topics)).toList();
    inputs.forEach(input -> RecordFiles.checkQuotes(input.path(), input.table()));
    long sent = 0;
    for (int i = 0; i < inputs.size(); i++) {
      sent += send(inputs.get(i), targets.get(i), topics.settings(), progress);
    }
    if (sent == 0) {
      throw new FootfallException(
          inputs.stream().map(input -> input.path().toString()).collect(joining(" and "))
              + (inputs.size() == 1 ? " holds" : " hold")
              + " no records.");
    }
  }

  /** A table of several topics is sent to the first. */
  private static EventTable target(EventTable table, Topics topics) {
    return table.onTopic(
        topics.named(table.subscription()).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new FootfallException(
                        "No topic matches the pattern of "
                            + table.name()
                            + ", so there is none to send to. Create one first.")));
  }

  private static long send(
      TableInput input, EventTable target, Settings settings, Consumer<String> progress) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    try (RecordFiles files = RecordFiles.open(input.path(), target);
        Publisher publisher = new Publisher(target, settings, userCode)) {
      long sent = publisher.publish(files, everyFewSeconds(files, progress));
      progress.accept(
          "Sent %,d record%s to %s.".formatted(sent, sent == 1 ? "" : "s", target.topic()));
      if (publisher.undecodable() > 0) {
        progress.accept(
            "The job will reject %,d of them to %s; `footfall compute` shows why."
                .formatted(publisher.undecodable(), Topics.deadLetters(input.table())));
      }
      publisher.firstUnwritable().ifPresent(why -> progress.accept("Among them, " + why + "."));
      return sent;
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
