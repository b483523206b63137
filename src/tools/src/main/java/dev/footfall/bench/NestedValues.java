package dev.footfall.bench;

import dev.footfall.bench.ExpectedValues.SampledEvent;
import dev.footfall.bench.ExpectedValues.WindowStart;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Computes the features of nested.sql and last-rows.sql by brute force. */
final class NestedValues {
  private NestedValues() {}

  static List<@Nullable Object> nested(List<SampledEvent> all, WindowStart start) {
    Collection<List<SampledEvent>> products =
        month(all, start).stream().collect(Collectors.groupingBy(SampledEvent::product)).values();
    DoubleSummaryStatistics spends = new DoubleSummaryStatistics();
    DoubleSummaryStatistics views = new DoubleSummaryStatistics();
    DoubleSummaryStatistics waits = new DoubleSummaryStatistics();
    long revisited = 0;
    long inCart = 0;
    for (List<SampledEvent> events : products) {
      LongSummaryStatistics viewed = times(events, "pv");
      LongSummaryStatistics bought = times(events, "buy");
      views.accept((double) viewed.getCount());
      revisited += viewed.getCount() >= 3 ? 1 : 0;
      inCart += times(events, "cart").getMax() > bought.getMax() ? 1 : 0;
      if (bought.getCount() > 0) {
        spends.accept(ExpectedValues.prices(events, "buy").getSum());
      }
      if (viewed.getMin() < bought.getMax()) {
        waits.accept((double) TimeUnit.MILLISECONDS.toSeconds(bought.getMax() - viewed.getMin()));
      }
    }
    return Arrays.<@Nullable Object>asList(
        views.getCount(), maximum(spends), revisited, average(views), inCart, average(waits));
  }

  static List<@Nullable Object> lastRows(List<SampledEvent> all, WindowStart start) {
    List<SampledEvent> last50 =
        month(all, start).stream()
            .sorted(
                Comparator.comparing(SampledEvent::time)
                    .thenComparing(SampledEvent::product)
                    .thenComparing(SampledEvent::type)
                    .reversed())
            .limit(50)
            .toList();
    List<SampledEvent> last10 = last50.stream().limit(10).toList();
    DoubleSummaryStatistics prices =
        last50.stream().mapToDouble(SampledEvent::price).summaryStatistics();
    return Arrays.<@Nullable Object>asList(
        times(last50, "buy").getCount(),
        times(last10, "pv").getCount(),
        categories(last50),
        categories(last10),
        average(prices),
        maximum(prices));
  }

  private static List<SampledEvent> month(List<SampledEvent> all, WindowStart start) {
    return ExpectedValues.since(all, start.of(Duration.ofDays(30), ChronoUnit.DAYS));
  }

  private static LongSummaryStatistics times(List<SampledEvent> events, String type) {
    return events.stream()
        .filter(event -> event.type().equals(type))
        .mapToLong(event -> event.time().toEpochMilli())
        .summaryStatistics();
  }

  private static long categories(List<SampledEvent> events) {
    return events.stream().map(SampledEvent::category).distinct().count();
  }

  private static @Nullable Double average(DoubleSummaryStatistics values) {
    return values.getCount() == 0 ? null : values.getAverage();
  }

  private static @Nullable Double maximum(DoubleSummaryStatistics values) {
    return values.getCount() == 0 ? null : values.getMax();
  }
}
