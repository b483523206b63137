package dev.footfall.doctor;

import dev.footfall.admin.TableHealth;
import dev.footfall.admin.TableHealth.Region;
import dev.footfall.admin.TableHealth.Table;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Each table against its layout, and the spread of its requests, bytes and files over its regions.
 */
record TableChecks(TableHealth health, Report report) {
  /**
   * A region is hot with so many times the mean of its table's others, and at least so many
   * requests.
   */
  private static final int HOT_FACTOR = 4;

  private static final int LEAST_HOT = 2_000;

  /** HBase holds writes back at 16, unless hbase.hstore.blockingStoreFiles says otherwise. */
  private static final int PILED_UP = 12;

  private static final int MOST_LISTED = 16;

  void run(Duration watched) throws InterruptedException {
    Map<List<String>, Long> before = new HashMap<>();
    health
        .tables()
        .forEach(
            table ->
                table
                    .regions()
                    .forEach(
                        region ->
                            before.put(List.of(table.name(), region.start()), region.requests())));
    Thread.sleep(watched.toMillis());
    for (Table table : health.tables()) {
      ToLongFunction<Region> lately =
          region ->
              Math.max(
                  0,
                  region.requests()
                      - before.getOrDefault(List.of(table.name(), region.start()), 0L));
      table.faults().forEach(fault -> report.fault(table.name() + ": " + fault));
      if (table.faults().isEmpty()) {
        report.fine(
            "%s: %,d MB in %,d regions"
                .formatted(
                    table.name(),
                    table.regions().stream().mapToLong(Region::megabytes).sum(),
                    table.regions().size()));
      }
      table.departures().forEach(departure -> report.warning(table.name() + ": " + departure));
      table.regions().stream()
          .sorted(Comparator.comparingLong(Region::requests).reversed())
          .limit(MOST_LISTED)
          .sorted(Comparator.comparing(table.regions()::indexOf))
          .forEach(
              region ->
                  report.detail(
                      "from %-8s %,14d requests, %,9d a second, %,8d MB, %2d files, on %s"
                          .formatted(
                              start(region),
                              region.requests(),
                              lately.applyAsLong(region) * 1_000 / watched.toMillis(),
                              region.megabytes(),
                              region.files(),
                              region.server())));
      table.regions().forEach(region -> flag(table, region, lately));
    }
  }

  private void flag(Table table, Region region, ToLongFunction<Region> lately) {
    String which = "%s: the region from %s".formatted(table.name(), start(region));
    if (isHot(table, region, Region::requests) || isHot(table, region, lately)) {
      report.warning(
          which
              + " is hot, with over "
              + HOT_FACTOR
              + " times the requests of the others. Look for a heavy key or reader; if there is none, split it.");
    }
    if (region.files() >= PILED_UP) {
      report.warning(
          "%s has %d store files a family, and HBase will soon hold writes back. In its shell: major_compact '%s'"
              .formatted(which, region.files(), table.name()));
    }
  }

  private static boolean isHot(Table table, Region region, ToLongFunction<Region> requests) {
    long own = requests.applyAsLong(region);
    long others = table.regions().stream().mapToLong(requests).sum() - own;
    return own >= LEAST_HOT && own * (table.regions().size() - 1) > HOT_FACTOR * others;
  }

  private static String start(Region region) {
    return region.start().isEmpty() ? "start" : region.start();
  }
}
