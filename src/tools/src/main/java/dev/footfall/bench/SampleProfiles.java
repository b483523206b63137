package dev.footfall.bench;

import dev.footfall.batch.load.BulkTable;
import dev.footfall.batch.load.Staging;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The profiles that the benchmark reads. They have random values in the job's own row format, and
 * are bulk loaded, which leaves one file in each region as a major compaction does.
 */
final class SampleProfiles {
  private static final long OLDEST_MILLIS = Duration.ofDays(20).toMillis();

  private final Store store;
  private final ViewSchema view;
  private final ProfileRows rows;
  private final int count;
  private final long now = System.currentTimeMillis();

  SampleProfiles(Store store, ViewSchema view, int count) {
    this.store = store;
    this.view = view;
    this.count = count;
    rows = ProfileRows.load(store.catalog(), view, false);
  }

  static String user(int number) {
    return "d" + number;
  }

  int count() {
    return count;
  }

  /** Stores the same cells in each of the tables. */
  void loadInto(TableName... tables) throws IOException {
    Map<byte[], Integer> inKeyOrder = new TreeMap<>(Bytes.BYTES_COMPARATOR);
    IntStream.range(0, count)
        .forEach(number -> inKeyOrder.put(ProfileKeys.row(List.of(user(number))), number));
    Staging staging = Staging.create(store);
    try {
      Stream.of(tables).parallel().forEach(table -> load(table, inKeyOrder.values(), staging));
    } finally {
      staging.delete(store);
    }
  }

  /** Returns the profile that is stored for a user. */
  Profile profile(int number) {
    SplittableRandom random = new SplittableRandom(number);
    long asOf = now - random.nextLong(OLDEST_MILLIS);
    Object[] values = view.features().stream().map(each -> value(each, asOf, random)).toArray();
    return new Profile(List.of(user(number)), asOf, values, null);
  }

  /** Returns the stored value of one feature. */
  @Nullable Object value(int number, String feature) {
    return profile(number).values()[view.features().indexOf(view.feature(feature))];
  }

  private void load(TableName name, Iterable<Integer> users, Staging staging) {
    try (BulkTable table = new BulkTable(store, name, staging)) {
      for (int number : users) {
        Profile profile = profile(number);
        table.append(rows.encode(profile), profile.asOf());
      }
      table.load(table.finish());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As in the workload, half of the counts are 0, and half of the amounts are NULL. */
  private static @Nullable Object value(Column feature, long asOf, SplittableRandom random) {
    return switch (feature.type().kind()) {
      case BIGINT -> random.nextBoolean() ? 0L : random.nextLong(100);
      case DOUBLE -> random.nextBoolean() ? null : random.nextInt(100_000) / 100.0;
      case TIMESTAMP_LTZ -> Instant.ofEpochMilli(asOf - random.nextLong(OLDEST_MILLIS));
      default -> throw new IllegalArgumentException("No sample value for " + feature);
    };
  }
}
