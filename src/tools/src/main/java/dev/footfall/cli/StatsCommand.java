package dev.footfall.cli;

import dev.footfall.file.Location;
import dev.footfall.local.Service;
import dev.footfall.schema.ViewSchema;
import dev.footfall.stats.FeatureReport;
import dev.footfall.stats.StatsSettings;
import dev.footfall.stats.Summary;
import dev.footfall.stats.ViewReport;
import dev.footfall.stats.ViewStats;
import dev.footfall.store.Store;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "stats",
    description = {
      "Describe each feature from a sample of the live rows, and measure its drift.",
      "The exit status is 1 if a feature has drifted."
    },
    footer = {
      "%nExamples:",
      "  footfall stats --against yesterday --save",
      "  footfall stats --against train.parquet --save-baseline"
    })
final class StatsCommand extends Subcommand implements Callable<Integer> {
  private static final String YESTERDAY = "yesterday";

  @Option(
      names = "--view",
      paramLabel = "VIEW",
      description =
          "The view to describe. Default: every view. With a training set, --features or --drop-baseline, the only view or user_profile.")
  @Nullable String view;

  @Option(
      names = "--features",
      split = ",",
      paramLabel = "FEATURE",
      description = "Report and check only these features.")
  List<String> features = List.of();

  @Option(
      names = "--against",
      paramLabel = "FILE|DATE|yesterday",
      description =
          "The baseline: a training set, or a day's saved summary. Default: the saved baseline, or else this time yesterday.")
  @Nullable String against;

  @Option(
      names = "--save",
      description = "Save this sample's summary, for later days to compare with.")
  boolean save;

  @Option(
      names = "--save-baseline",
      description = "Make what --against names the baseline of `serve` and of this command.")
  boolean saveBaseline;

  @Option(names = "--drop-baseline", description = "Delete the saved baseline.")
  boolean dropBaseline;

  @Option(names = "--json", description = "Print each view's statistics as a JSON object.")
  boolean json;

  @Mixin CsvOption csv;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() {
    if (saveBaseline && (against == null || dropBaseline)) {
      throw usageError("--save-baseline needs --against, and cannot go with --drop-baseline.");
    } else if (save && cluster.settings().get(StatsSettings.DAYS) == 0) {
      throw usageError("--save keeps nothing while " + StatsSettings.DAYS.key() + " is 0.");
    }
    boolean namesDay =
        against == null || against.equals(YESTERDAY) || against.matches("\\d{4}-\\d\\d?-\\d\\d?");
    Location file = against == null || namesDay ? null : Location.of(against);
    cluster.reach(file);
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      boolean passed = true;
      for (ViewSchema schema : views(store, file != null)) {
        passed &= check(store, schema, file);
      }
      return passed ? 0 : 1;
    }
  }

  private List<ViewSchema> views(Store store, boolean againstFile) {
    if (view != null) {
      return List.of(store.catalog().view(view));
    }
    return againstFile || dropBaseline || !features.isEmpty()
        ? List.of(store.catalog().defaultView())
        : store.catalog().views();
  }

  /** Returns false if a feature has drifted, or if the baseline that was asked for is missing. */
  private boolean check(Store store, ViewSchema schema, @Nullable Location file) {
    List<String> wanted = features.stream().map(name -> schema.feature(name).name()).toList();
    ViewStats stats = new ViewStats(store, schema, Instant.now());
    if (dropBaseline) {
      stats.dropBaseline();
      err().println(schema.name() + " now has no saved baseline.");
    }
    Summary baseline = baseline(stats, schema, file);
    if (saveBaseline && baseline != null) {
      stats.setBaseline(baseline);
      err().println("Saved the baseline of " + schema.name() + ".");
    }
    ViewStats.Outcome outcome = stats.sample(baseline);
    ViewReport report = outcome.report().only(name -> wanted.isEmpty() || wanted.contains(name));
    if (json) {
      out().println(report.jsonLine());
    } else {
      StatsText.print(report, store.catalog().zone(), out());
    }
    Summary summary = outcome.summary();
    if (save && summary == null) {
      err()
          .println(
              "The sample of "
                  + schema.name()
                  + " is not saved: it is too small or lopsided, or its job is behind.");
    } else if (save && summary != null) {
      stats.save(summary);
    }
    return (against == null || baseline != null)
        && report.features().stream().noneMatch(FeatureReport::hasDrifted);
  }

  private @Nullable Summary baseline(ViewStats stats, ViewSchema schema, @Nullable Location file) {
    if (file != null) {
      return stats.summaryOf(file, csv.options(), err()::println);
    } else if (against == null) {
      return stats.usualBaseline().orElse(null);
    }
    LocalDate date = against.equals(YESTERDAY) ? stats.today().minusDays(1) : date(against);
    Summary summary = stats.summaryOf(date).orElse(null);
    if (summary == null) {
      err()
          .printf(
              "No summary of %s is kept for %s. `footfall serve` and `footfall stats --save` save them, for %s.%n",
              schema.name(), date, StatsSettings.DAYS.key());
    }
    return summary;
  }

  private LocalDate date(String text) {
    try {
      return LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      throw usageError("--against: " + text + " is not a date such as 2024-03-09.");
    }
  }
}
