package dev.footfall.store.event;

import dev.footfall.store.hbase.ContinuationToken;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.QueryPage;
import dev.footfall.store.hbase.TableReader;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Answers queries on the index with reads of bounded size: which users had an event type on some
 * dates, how many they are, and which event types exist.
 */
public final class IndexPages {
  private static final int BUCKETS = 16;
  private static final int ENOUGH_TO_ESTIMATE = 500;
  private static final int MAX_COUNTED = 50_000;

  /** The highest estimate that one event type can give. It means "this many or more". */
  public static final int HIGHEST_ESTIMATE = MAX_COUNTED * BUCKETS;

  /** A user, with the dates on which they had an event of the type. */
  public record Active(String user, List<LocalDate> dates) {}

  /** A number of users. If it is not {@code exact}, it is estimated from one bucket. */
  public record Count(long users, boolean exact) {}

  private final TableReader table;

  public IndexPages(TableReader table) {
    this.table = table;
  }

  /**
   * Returns a page of users, each once, ordered by bucket and then by id. The continuation token
   * holds the bucket and the last user. The next page resumes each date's rows from there and
   * merges them.
   */
  public QueryPage<Active> users(
      String type, List<LocalDate> dates, @Nullable String cursor, int limit, Deadline deadline) {
    byte[] position =
        cursor == null
            ? new byte[1]
            : ContinuationToken.read(
                cursor, bytes -> bytes.length > 1 && bytes[0] >= 0 && bytes[0] < BUCKETS);
    List<Active> found = new ArrayList<>();
    for (int bucket = position[0]; bucket < BUCKETS; bucket++) {
      byte[] after =
          bucket == position[0] ? Bytes.tail(position, position.length - 1) : new byte[0];
      for (Map.Entry<byte[], Active> user :
          merged(type, dates, bucket, after, limit - found.size(), deadline).entrySet()) {
        found.add(user.getValue());
        if (found.size() == limit) {
          return new QueryPage<>(
              found, ContinuationToken.of(Bytes.add(new byte[] {(byte) bucket}, user.getKey())));
        }
      }
    }
    return new QueryPage<>(found, null);
  }

  /**
   * Returns up to {@code max} event types, each with its last date. It seeks from one type to the
   * next instead of scanning the rows between.
   */
  public Map<String, LocalDate> types(int max, Deadline deadline) {
    Map<String, LocalDate> types = new TreeMap<>();
    for (KeyRange bucket : IndexKey.buckets()) {
      byte[] from = bucket.start();
      for (int seen = 0; seen < max; seen++) {
        List<Result> first =
            table
                .read(List.of(new KeyRange(from, bucket.stop()).scan().setLimit(1)), deadline)
                .get(0);
        if (first.isEmpty()) {
          break;
        }
        from = IndexKey.pastType(first.get(0).getRow());
        Scan last =
            new Scan()
                .withStartRow(from, false)
                .withStopRow(bucket.start())
                .setReversed(true)
                .setLimit(1);
        table.read(List.of(last), deadline).get(0).stream()
            .map(row -> IndexKey.parse(row.getRow()))
            .filter(key -> types.size() < max || types.containsKey(key.type()))
            .forEach(key -> types.merge(key.type(), key.date(), ObjectUtils::max));
      }
    }
    return types;
  }

  /**
   * Counts, for each of some consecutive dates, the users who had an event of any of the types. The
   * buckets hold equal shares of the users, so a large count is estimated from the first bucket.
   */
  public List<Count> counts(List<String> types, List<LocalDate> dates, Deadline deadline) {
    LocalDate first = dates.get(0);
    LocalDate last = dates.get(dates.size() - 1);
    // If the dates together have few users, one scan of each bucket covers them all.
    List<IndexKey> sample = firstBucket(types, first, last, ENOUGH_TO_ESTIMATE, deadline);
    if (sample.size() >= ENOUGH_TO_ESTIMATE) {
      return dates.stream().map(date -> count(types, date, deadline)).toList();
    }
    List<IndexKey> all = withOtherBuckets(sample, types, first, last, deadline);
    return dates.stream().map(date -> new Count(usersOn(date, all), true)).toList();
  }

  private Count count(List<String> types, LocalDate date, Deadline deadline) {
    List<IndexKey> sample = firstBucket(types, date, date, MAX_COUNTED, deadline);
    long sampled = usersOn(date, sample);
    return sampled >= ENOUGH_TO_ESTIMATE
        ? new Count(sampled * BUCKETS, false)
        : new Count(usersOn(date, withOtherBuckets(sample, types, date, date, deadline)), true);
  }

  private List<IndexKey> withOtherBuckets(
      List<IndexKey> firstBucket,
      List<String> types,
      LocalDate first,
      LocalDate last,
      Deadline deadline) {
    List<IndexKey> all = new ArrayList<>(firstBucket);
    for (String type : types) {
      all.addAll(keys(IndexKey.ranges(type, first, last).stream().skip(1), MAX_COUNTED, deadline));
    }
    return all;
  }

  private List<IndexKey> firstBucket(
      List<String> types, LocalDate first, LocalDate last, int limit, Deadline deadline) {
    // One type at a time, keeping one key for each user and date, so that memory stays bounded.
    Map<List<Object>, IndexKey> found = new HashMap<>();
    for (int i = 0; i < types.size() && found.size() < limit; i++) {
      keys(IndexKey.ranges(types.get(i), first, last).stream().limit(1), limit, deadline)
          .forEach(key -> found.put(List.of(key.date(), key.user()), key));
    }
    return List.copyOf(found.values());
  }

  private List<IndexKey> keys(Stream<KeyRange> ranges, int limit, Deadline deadline) {
    List<Scan> scans =
        ranges.map(range -> range.scan().setCacheBlocks(false).setLimit(limit)).toList();
    return table.read(scans, deadline).stream()
        .flatMap(List::stream)
        .map(row -> IndexKey.parse(row.getRow()))
        .toList();
  }

  private static long usersOn(LocalDate date, List<IndexKey> keys) {
    return keys.stream()
        .filter(key -> key.date().equals(date))
        .map(IndexKey::user)
        .distinct()
        .count();
  }

  private Map<byte[], Active> merged(
      String type, List<LocalDate> dates, int bucket, byte[] after, int limit, Deadline deadline) {
    List<KeyRange> days =
        dates.stream().map(date -> IndexKey.ranges(type, date, date).get(bucket)).toList();
    List<List<Result>> rows =
        table.read(
            days.stream()
                .map(
                    day ->
                        day.scan()
                            .withStartRow(Bytes.add(day.start(), after), false)
                            .setLimit(limit))
                .toList(),
            deadline);
    Map<byte[], Active> users = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    for (int day = 0; day < days.size(); day++) {
      for (Result row : rows.get(day)) {
        IndexKey key = IndexKey.parse(row.getRow());
        users
            .computeIfAbsent(
                Bytes.tail(row.getRow(), row.getRow().length - days.get(day).start().length),
                unused -> new Active(key.user(), new ArrayList<>()))
            .dates()
            .add(key.date());
      }
    }
    return users;
  }
}
