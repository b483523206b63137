package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.event.text.Instants;
import dev.footfall.local.Service;
import dev.footfall.skew.SkewCheck;
import dev.footfall.skew.SkewReport;
import dev.footfall.store.Store;
import dev.footfall.time.Durations;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "skew",
    description = {
      "Work logged requests out again from the stored events, and report the values that were stale or wrong.",
      "The exit status is 1 if a value was wrong, if one was staler than --max-staleness, or if too little could be judged."
    },
    footer = {"%nExample:", "  footfall skew --since 1d --max-staleness 30s"})
final class SkewCommand extends Subcommand implements Callable<Integer> {
  @Mixin PipelineOption pipeline;

  @Option(names = "--view", paramLabel = "NAME", description = "Check only this request view.")
  @Nullable String view;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Check the requests from this time, or from this long ago. Default: 1h.")
  String since = "1h";

  @Option(
      names = "--until",
      paramLabel = "TIME",
      description = "Check the requests before this time, or before this long ago. Default: now.")
  String until = "0s";

  @Option(
      names = "--sample",
      paramLabel = "N",
      description = "The most requests to check, spread evenly over the log. Default: 1000.")
  int sample = 1_000;

  @Option(
      names = "--max-staleness",
      paramLabel = "LENGTH",
      description = "Also fail if a value had been out of date for longer than this, such as 30s.")
  @Nullable String maxStaleness;

  @Option(
      names = "--max-not-judged",
      paramLabel = "SHARE",
      description = "Fail if a larger share of the values could not be judged. Default: 0.5.")
  double maxNotJudged = 0.5;

  @Option(
      names = "--max-scan",
      paramLabel = "N",
      description =
          "The most stored events to scan for a view whose key has no user. Default: 10000000.")
  long maxScan = 10_000_000;

  @Option(names = "--json", description = "Print the report as one JSON object.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() {
    if (sample < 1 || maxScan < 0) {
      throw usageError("--sample must be at least 1, and --max-scan at least 0.");
    } else if (!(0 <= maxNotJudged && maxNotJudged <= 1)) {
      throw usageError("--max-not-judged must be a share from 0 to 1.");
    }
    long allowed = maxStaleness == null ? Long.MAX_VALUE : length(maxStaleness, "--max-staleness");
    try (Store store = Store.open(cluster.connect(Service.KAFKA, Service.HBASE))) {
      SkewCheck check = new SkewCheck(store, pipeline.choose(store));
      long now = System.currentTimeMillis();
      long from = time(since, "--since", now, check.zone());
      long to = time(until, "--until", now, check.zone());
      if (from >= to) {
        throw usageError("--since must be before --until.");
      }
      SkewReport report = check.run(new SkewCheck.Scope(view, from, to, sample, maxScan));
      SkewText text = new SkewText(report, allowed, maxNotJudged, check.zone());
      if (json) {
        out().println(text.json());
      } else {
        text.print(out());
      }
      text.summary().forEach(err()::println);
      return text.passed() ? 0 : 1;
    }
  }

  private long time(String text, String option, long now, ZoneId zone) {
    try {
      return text.strip().matches("\\d+ ?[a-zA-Z]+")
          ? now - length(text, option)
          : Instants.parse(text, zone, option);
    } catch (FootfallException unreadable) {
      throw usageError(String.valueOf(unreadable.getMessage()));
    }
  }

  private long length(String text, String option) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw usageError(option + ": " + e.getMessage() + ".");
    }
  }
}
