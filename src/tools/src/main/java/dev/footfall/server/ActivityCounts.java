package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexPages;
import dev.footfall.store.event.IndexPages.Count;
import dev.footfall.store.hbase.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the users of each event type and day, for {@code /v1/activity}. Late events, backfills and
 * erasures can change any day, so every count covers all the days. To bound the load on HBase, the
 * pause after a count is in proportion to the time that it took.
 */
final class ActivityCounts {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(3);
  private static final Duration OLDEST_SERVED = Duration.ofMinutes(1);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(15);
  private static final int PAUSE_PER_WORK = 5;
  private static final int TYPES_COUNTED = 200;
  private static final int TYPES_CHARTED = 8;
  private static final int DAYS = 14;

  /** A count, or the failure of one. */
  private record Attempt(Supplier<ObjectNode> outcome, Instant nextDue) {}

  private record Series(String type, List<Count> days) {
    long total() {
      return days.stream().mapToLong(Count::users).sum();
    }
  }

  private final Store store;
  private final RefreshingValue<ObjectNode> counts;
  private volatile @Nullable Attempt last;

  ActivityCounts(Store store, Executor loaders) {
    this.store = store;
    counts = new RefreshingValue<>(this::countIfDue, SHORTEST_PAUSE, OLDEST_SERVED, loaders);
  }

  /** Returns the latest count, which says when it was made, and starts another if one is due. */
  JsonNode json() {
    return store
        .await(counts.get(), Deadline.in(TIMEOUT))
        .deepCopy()
        .put("now", Instant.now().toString());
  }

  private ObjectNode countIfDue() {
    Instant began = Instant.now();
    Attempt attempt = last;
    if (attempt == null || began.isAfter(attempt.nextDue())) {
      try {
        ObjectNode json = count().put("counted_at", began.toString());
        Instant ended = Instant.now();
        attempt =
            new Attempt(
                () -> json,
                ended.plus(Duration.between(began, ended).multipliedBy(PAUSE_PER_WORK)));
      } catch (FootfallException failure) {
        attempt =
            new Attempt(
                () -> {
                  throw failure;
                },
                Instant.now().plus(PAUSE_AFTER_FAILURE));
      }
      last = attempt;
    }
    return attempt.outcome().get();
  }

  private ObjectNode count() {
    Map<String, LocalDate> lastDates =
        store.indexPages().types(TYPES_COUNTED + 1, Deadline.in(TIMEOUT));
    List<LocalDate> dates =
        lastDates.values().stream().max(Comparator.naturalOrder()).stream()
            .flatMap(end -> end.minusDays(DAYS - 1).datesUntil(end.plusDays(1)))
            .toList();
    List<Series> largestFirst =
        lastDates.entrySet().stream()
            .limit(TYPES_COUNTED)
            .filter(type -> dates.contains(type.getValue()))
            .map(type -> new Series(type.getKey(), users(List.of(type.getKey()), dates)))
            .sorted(Comparator.comparingLong(Series::total).reversed())
            .toList();
    List<Series> others = largestFirst.stream().skip(TYPES_CHARTED).toList();

    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("zone", store.catalog().zone().getId())
            .put("highest_estimate", IndexPages.HIGHEST_ESTIMATE)
            .put("uncounted_types", lastDates.size() > TYPES_COUNTED)
            .put("more_types", !others.isEmpty() || lastDates.size() > TYPES_COUNTED);
    dates.stream().map(LocalDate::toString).forEach(json.putArray("dates")::add);
    // In the order of their names, the types keep their colours when one overtakes another.
    addTypes(
        json,
        largestFirst.stream()
            .limit(TYPES_CHARTED)
            .sorted(Comparator.comparing(Series::type))
            .toList());
    if (!others.isEmpty()) {
      ObjectNode other = json.putObject("other");
      addDays(other, users(others.stream().map(Series::type).toList(), dates));
      addTypes(other, others);
    }
    return json;
  }

  private List<Count> users(List<String> types, List<LocalDate> dates) {
    return store.indexPages().counts(types, dates, Deadline.in(TIMEOUT));
  }

  private static void addTypes(ObjectNode json, List<Series> all) {
    ArrayNode types = json.putArray("types");
    all.forEach(series -> addDays(types.addObject().put("type", series.type()), series.days()));
  }

  private static void addDays(ObjectNode json, List<Count> days) {
    json.put("exact", days.stream().allMatch(Count::exact));
    ArrayNode estimated = json.putArray("estimated");
    ArrayNode users = json.putArray("users");
    for (Count day : days) {
      estimated.add(!day.exact());
      users.add(day.users());
    }
  }
}
