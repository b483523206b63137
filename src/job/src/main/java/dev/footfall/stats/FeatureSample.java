package dev.footfall.stats;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.footfall.value.ValueText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoublePredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The known values of one feature in a sample.
 *
 * @param unreadable the number of damaged cells, which are not among the observations
 */
record FeatureSample(Scale scale, List<Observation> observations, int unreadable) {
  /** No value is revealed unless at least this many owners have it, or lie on each side of it. */
  static final int CROWD = 10;

  private static final int MOST_FREQUENT = 20;

  /** The share of the rows that must have a common value, for a feature to be a category. */
  private static final double COMMON_SHARE = 0.9;

  /** Too few digits for a phone number or a long id. It also makes a FLOAT equal to its text. */
  private static final MathContext DIGITS = new MathContext(4);

  /**
   * One row's value.
   *
   * @param cluster the same for rows that were not sampled independently
   * @param owner the row's user, or its key if that has no user
   * @param rounded the value to four digits, or NaN if it is not a number
   */
  record Observation(String cluster, String owner, @Nullable Object value, double rounded) {
    Observation(String cluster, String owner, @Nullable Object value) {
      this(
          cluster, owner, value, value instanceof Number it ? round(it.doubleValue()) : Double.NaN);
    }
  }

  /**
   * A number of rows.
   *
   * @param designEffect how many of them tell as much as one independent row would
   */
  record Count(int rows, double designEffect) {}

  static double round(double value) {
    double rounded = BigDecimal.valueOf(value).round(DIGITS).doubleValue();
    return Double.isFinite(rounded) ? rounded : value;
  }

  int size() {
    return observations.size();
  }

  int nulls() {
    return (int) observations.stream().filter(each -> each.value() == null).count();
  }

  int clusters() {
    return (int) observations.stream().map(Observation::cluster).distinct().count();
  }

  Stream<Observation> numbers() {
    return observations.stream().filter(each -> each.value() instanceof Number);
  }

  /** Counts the numbers that pass a test which few pass, so that each cluster is one rare event. */
  Count count(DoublePredicate test) {
    Map<String, Long> byCluster =
        numbers()
            .filter(each -> test.test(each.rounded()))
            .collect(groupingBy(Observation::cluster, counting()));
    long rows = byCluster.values().stream().mapToLong(size -> size).sum();
    double squares = byCluster.values().stream().mapToDouble(size -> (double) size * size).sum();
    return new Count((int) rows, rows == 0 ? 1 : squares / rows);
  }

  /**
   * Returns the number of rows of the most frequent values that many owners share, largest first.
   *
   * <p>Many owners can have their value from one person, as products have their last buyer and
   * users their last payee. Such a feature also has many rare values, and then none is given.
   */
  Map<String, Integer> frequent() {
    Map<String, Integer> frequent = new LinkedHashMap<>();
    if (scale.followsClock() || scale == Scale.PRESENCE) {
      return frequent;
    }
    Map<String, Integer> common = new HashMap<>();
    observations.stream()
        .filter(each -> each.value() != null)
        .collect(groupingBy(each -> ValueText.format(Objects.requireNonNull(each.value()))))
        .forEach(
            (value, rows) -> {
              if (rows.stream().map(Observation::owner).distinct().limit(CROWD).count() == CROWD) {
                common.put(value, rows.size());
              }
            });
    int commonRows = common.values().stream().mapToInt(rows -> rows).sum();
    if (commonRows >= COMMON_SHARE * (size() - nulls())) {
      common.entrySet().stream()
          .sorted(
              Map.Entry.<String, Integer>comparingByValue(Comparator.reverseOrder())
                  .thenComparing(Map.Entry.comparingByKey()))
          .limit(MOST_FREQUENT)
          .forEach(each -> frequent.put(each.getKey(), each.getValue()));
    }
    return frequent;
  }
}
