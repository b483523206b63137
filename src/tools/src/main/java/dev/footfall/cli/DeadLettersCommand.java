package dev.footfall.cli;

import dev.footfall.event.Reason;
import dev.footfall.lifecycle.DeadLetterReview;
import dev.footfall.local.Service;
import dev.footfall.pipeline.deadletter.DeadLetters.State;
import dev.footfall.pipeline.deadletter.StoredDeadLetter;
import dev.footfall.store.Store;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dead-letters",
    description = {
      "Count, list or resend the records that a pipeline has rejected (its dead letters).",
      "Before you resend, fix the definitions with `footfall upgrade`. Resending never counts a record twice."
    },
    footer = {
      "%nExamples:",
      "  footfall dead-letters --reason wrong_type",
      "  footfall dead-letters --resend"
    })
final class DeadLettersCommand extends Subcommand implements Runnable {
  private static final int DEFAULT_LIMIT = 20;

  @Mixin PipelineOption pipeline;

  @Option(
      names = "--reason",
      paramLabel = "REASON",
      description =
          "List the dead letters that were rejected for this reason. With --resend, resend only those.")
  @Nullable String reason;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Only the dead letters of this event table. Default: those of all.")
  @Nullable String table;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The maximum number of dead letters to list. Default: 20.")
  @Nullable Integer limit;

  @Option(
      names = "--resend",
      description = "Resend the dead letters that the pipeline's current definitions accept.")
  boolean resend;

  @Option(names = "--json", description = "Print one JSON object per line.")
  boolean json;

  @Mixin ClusterOptions cluster;

  private final DeadLetterCounts counts = new DeadLetterCounts();

  @Override
  public void run() {
    checkOptions();
    try (Store store = Store.open(cluster.connect(Service.KAFKA, Service.HBASE))) {
      List<DeadLetterReview> reviews = DeadLetterReview.of(store, pipeline.choose(store), table);
      if (resend) {
        for (DeadLetterReview review : reviews) {
          long sent = review.resend(this::wanted, counts::add);
          err()
              .printf(
                  "Sent %,d record%s again to %s.%n",
                  sent, sent == 1 ? "" : "s", review.table().topic());
        }
        counts.lines(json).forEach(out()::println);
      } else if (reason != null) {
        list(reviews);
      } else {
        reviews.forEach(review -> review.deadLetters().forEach(this::wanted, counts::add));
        counts.lines(json).forEach(out()::println);
      }
    }
    advise();
  }

  private void checkOptions() {
    List<String> reasons = Stream.of(Reason.values()).map(Reason::code).toList();
    if (reason != null && !reasons.contains(reason)) {
      throw usageError("--reason must be one of: " + String.join(", ", reasons));
    }
    if (limit != null && (limit < 1 || reason == null || resend)) {
      throw usageError("--limit is at least 1, and goes with --reason but not --resend.");
    }
  }

  private boolean wanted(StoredDeadLetter deadLetter) {
    return reason == null || reason.equals(deadLetter.reason());
  }

  private void list(List<DeadLetterReview> reviews) {
    int max = limit == null ? DEFAULT_LIMIT : limit;
    for (DeadLetterReview review : reviews) {
      String name = review.table().name();
      review
          .deadLetters()
          .forEach(
              this::wanted,
              (deadLetter, state) -> {
                counts.add(deadLetter, state);
                if (counts.total() <= max) {
                  out()
                      .println(
                          json
                              ? DeadLetterText.json(name, deadLetter, state)
                              : (reviews.size() > 1 ? Listing.text(name) + "  " : "")
                                  + DeadLetterText.plain(deadLetter, state));
                }
              });
    }
    if (counts.total() > max) {
      err().printf("And %,d more; raise --limit to see them.%n", counts.total() - max);
    }
  }

  private void advise() {
    if (counts.total() == 0) {
      err().println("There are no dead letters" + (reason == null ? "." : " of this reason."));
    }
    advise(State.READY, "%,d would now be accepted; --resend sends them.%n");
    advise(
        State.STILL_REJECTED,
        "%,d would be rejected again by the installed definitions; `footfall upgrade` changes those.%n");
    advise(
        State.UNSENDABLE,
        "%,d cannot be sent again: tombstones, values that were cut, or rows that `send` could not read.%n");
  }

  private void advise(State state, String format) {
    if (counts.total(state) > 0) {
      err().printf(format, counts.total(state));
    }
  }
}
