package dev.footfall.store.event;

import dev.footfall.store.hbase.ContinuationToken;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.QueryPage;
import dev.footfall.store.hbase.TableReader;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Bounded reads of the index: the users of a type over some dates, and how many there are. */
public final class IndexPages {
  private static final int BUCKETS = 16;
  private static final int ENOUGH_TO_ESTIMATE = 500;
  private static final int MOST_COUNTED = 50_000;

  /** A user, with the dates on which they had an event of the type. */
  public record Active(String user, List<LocalDate> dates) {}

  /** How many users; if not {@code exact}, an estimate from some of the buckets. */
  public record Count(long users, boolean exact) {}

  private final TableReader table;

  public IndexPages(TableReader table) {
    this.table = table;
  }

  /**
   * Each user once, by bucket and then by id. A cursor is the bucket's number and the last user's
   * bytes, from which each date's rows are read on and merged.
   */
  public QueryPage<Active> users(
      String type, List<LocalDate> dates, @Nullable String cursor, int limit, Deadline deadline) {
    byte[] place =
        cursor == null
            ? new byte[1]
            : ContinuationToken.read(
                cursor, bytes -> bytes.length > 1 && bytes[0] >= 0 && bytes[0] < BUCKETS);
    List<Active> found = new ArrayList<>();
    for (int bucket = place[0]; bucket < BUCKETS; bucket++) {
      byte[] after = bucket == place[0] ? Bytes.tail(place, place.length - 1) : new byte[0];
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

  /** The first so many event types, each with its last date. It skips from one type to the next. */
  public Map<String, LocalDate> types(int most, Deadline deadline) {
    Map<String, LocalDate> types = new TreeMap<>();
    for (KeyRange bucket : IndexKey.buckets()) {
      byte[] from = bucket.start();
      for (int met = 0; met < most; met++) {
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
            .filter(key -> types.size() < most || types.containsKey(key.type()))
            .forEach(key -> types.merge(key.type(), key.date(), ObjectUtils::max));
      }
    }
    return types;
  }

  /** Buckets hold equal shares of the users, so a large day is not read whole. */
  public Count count(String type, LocalDate date, Deadline deadline) {
    List<Scan> buckets =
        IndexKey.ranges(type, date, date).stream()
            .map(range -> range.scan().setCacheBlocks(false).setLimit(MOST_COUNTED))
            .toList();
    int first = table.read(buckets.subList(0, 1), deadline).get(0).size();
    return first >= ENOUGH_TO_ESTIMATE
        ? new Count((long) first * BUCKETS, false)
        : new Count(
            first
                + table.read(buckets.subList(1, BUCKETS), deadline).stream()
                    .mapToLong(List::size)
                    .sum(),
            true);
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
