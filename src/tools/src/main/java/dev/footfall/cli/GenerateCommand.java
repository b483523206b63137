package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.RawRecord;
import dev.footfall.event.text.Instants;
import dev.footfall.traffic.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "generate",
    description = {
      "Print synthetic shop events for sql/features.sql, one JSON object per line.",
      "The same options, including --until, always give the same events."
    },
    footer = {
      "%nExample:",
      "  footfall generate --events 100000 --until 2024-04-01 > events.jsonl"
    })
final class GenerateCommand extends Subcommand implements Runnable {

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "The number of events. Default: 100000.")
  long events = 100_000;

  @Option(names = "--users", paramLabel = "N", description = "The number of users. Default: 5000.")
  int users = 5_000;

  @Option(
      names = "--days",
      paramLabel = "N",
      description = "The number of days that the events span. Default: 30.")
  int days = 30;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "The time at which the events end, in UTC. Default: now.")
  @Nullable String until;

  @Option(names = "--seed", paramLabel = "N", description = "The random seed. Default: 1.")
  long seed = 1;

  @Override
  public void run() {
    if (events < 1 || users < 1 || days < 1 || days > 10_000) {
      throw usageError(
          "--events, --users and --days must be at least 1, and --days at most 10000.");
    }
    Instant end =
        until == null
            ? Instant.now()
            : Instant.ofEpochMilli(Instants.parse(until, ZoneOffset.UTC, "--until"));
    Iterator<RawRecord> records =
        new Traffic(seed, users, Traffic.Style.WITH_IDS)
            .history(events, Duration.ofDays(days), end);
    Listing.print(
        Stream.generate(records::next)
            .limit(events)
            .map(record -> new String(Objects.requireNonNull(record.value()), UTF_8)),
        out());
  }
}
