package dev.footfall.cli;

import dev.footfall.stats.Drift;
import dev.footfall.stats.FeatureReport;
import dev.footfall.stats.Figures;
import dev.footfall.stats.ViewReport;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Prints the report of {@code footfall stats} for people. */
final class StatsText {
  private static final List<String> HEADINGS =
      List.of("Feature", "NULL", "5%", "Median", "95%", "99%", "PSI", "Drift", "Most frequent");
  private static final List<String> LEVELS = List.of("0.05", "0.5", "0.95", "0.99");
  private static final int MOST_FREQUENT = 3;
  private static final int LONGEST_VALUE = 24;
  private static final String NONE = "-";

  private StatsText() {}

  static void print(ViewReport report, ZoneId zone, PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "%s: %,d rows sampled, %s%n",
        report.view(),
        report.rows(),
        baseline(report, zone));
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    report.features().forEach(feature -> rows.add(row(feature)));
    Listing.printTable(rows, out);
    for (FeatureReport feature : report.features()) {
      String name = Listing.text(feature.feature());
      if (feature.hasDrifted()) {
        out.println(name + " has drifted. " + Listing.text("" + feature.drift().reason()));
      }
      if (feature.unreadable() > 0) {
        out.printf(
            Locale.ROOT,
            "%s is damaged in %,d of the rows. Repair it with `footfall verify --all --repair`.%n",
            name,
            feature.unreadable());
      }
    }
    report.notes().forEach(out::println);
    out.println();
  }

  private static String baseline(ViewReport report, ZoneId zone) {
    ViewReport.Baseline baseline = report.baseline();
    if (baseline == null) {
      return "with no baseline";
    }
    String file = baseline.file();
    Instant at = baseline.sampledAt().truncatedTo(ChronoUnit.SECONDS);
    return String.format(
        Locale.ROOT,
        "against %,d of %s",
        baseline.rows(),
        file == null ? Listing.time(at.toEpochMilli(), zone) : Listing.text(file));
  }

  private static List<String> row(FeatureReport feature) {
    FeatureReport.Outline now = feature.now();
    List<String> cells = new ArrayList<>();
    cells.add(
        Listing.text(feature.feature())
            + switch (feature.scale()) {
              case SIZE -> " (size)";
              case AGE -> " (age)";
              default -> "";
            });
    cells.add(now == null ? NONE : Figures.percent(now.nullShare()));
    for (String level : LEVELS) {
      Double quantile = now == null ? null : now.quantiles().get(level);
      cells.add(quantile == null ? NONE : Figures.of(quantile, feature.scale()));
    }
    Double psi = feature.drift().psi();
    cells.add(psi == null ? NONE : Figures.psi(psi));
    Drift.Status status = feature.drift().status();
    cells.add(
        feature.hasDrifted()
            ? status.name()
            : status.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    cells.add(
        feature.frequent().stream()
            .limit(MOST_FREQUENT)
            .map(
                each ->
                    "%s (%s)"
                        .formatted(
                            Listing.text(StringUtils.abbreviate(each.value(), LONGEST_VALUE)),
                            Figures.percent(each.share())))
            .collect(Collectors.joining(", ")));
    return cells;
  }
}
