package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.RandomRowFilter;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;

/**
 * Times batches of random profiles from a view's table, and from a copy that has HBase's default
 * blocks, as the tables of earlier releases do. The same code reads both, and every value is
 * checked. The tables take turns, and each has the block cache to itself during its turn.
 */
final class BlockBenchmark {
  private static final Duration WARM_UP = Duration.ofSeconds(2);
  private static final Duration TURN = Duration.ofSeconds(4);

  private final Store store;
  private final AsyncAdmin admin;
  private final ViewSchema view;
  private final SampleProfiles profiles;
  private final TableName current;
  private final TableName old;
  private final SplittableRandom random = new SplittableRandom(4);

  BlockBenchmark(Store store, ViewSchema view, SampleProfiles profiles) {
    this.store = store;
    this.view = view;
    this.profiles = profiles;
    admin = store.connection().getAdmin();
    current = store.names().view(view.name());
    old = store.names().view("old_blocks");
  }

  /** Loads both tables and compares them. It leaves the view's table loaded and in the cache. */
  void run(int rounds, BenchReport report) throws IOException {
    createOldTable();
    profiles.loadInto(current, old);
    List<Double> oldMillis = new ArrayList<>();
    List<Double> millis = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      oldMillis.addAll(turn(old, current));
      millis.addAll(turn(current, old));
    }
    Samples before = new Samples(oldMillis);
    Samples after = new Samples(millis);
    report.delays("batch_read_old_blocks", before);
    report.delays("batch_read", after);
    report.figure("profile_bytes_old_blocks", bytesPerProfile(old));
    report.figure("profile_bytes", bytesPerProfile(current));
    report.ratio("batch_read_vs_old_blocks", before.median() / after.median());
  }

  private void createOldTable() {
    ColumnFamilyDescriptor family =
        ColumnFamilyDescriptorBuilder.newBuilder(
                admin.getDescriptor(current).join().getColumnFamilies()[0])
            .setBlocksize(HConstants.DEFAULT_BLOCKSIZE)
            .setDataBlockEncoding(DataBlockEncoding.NONE)
            .build();
    var table = TableDescriptorBuilder.newBuilder(old).setColumnFamily(family).build();
    byte[][] splits = Salt.splits(Salt.DIGITS, store.settings().get(StoreSettings.REGIONS));
    (splits.length == 0 ? admin.createTable(table) : admin.createTable(table, splits)).join();
  }

  private List<Double> turn(TableName name, TableName other) {
    admin.clearBlockCache(other).join();
    AsyncTable<?> table = store.connection().getTable(name);
    fillCache(table);
    ProfileLookup lookup =
        new ProfileLookup(table, store.calls(), ProfileRows.load(store.catalog(), view, false));
    readFor(WARM_UP, lookup);
    return readFor(TURN, lookup);
  }

  /** Scans the table and returns next to nothing, which caches as much as long use would. */
  static void fillCache(AsyncTable<?> table) {
    KeyRange.evenParts(2).stream()
        .map(part -> table.scanAll(part.scan().setFilter(new RandomRowFilter(0))))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private List<Double> readFor(Duration length, ProfileLookup lookup) {
    List<Double> millis = new ArrayList<>();
    for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos(); ) {
      int[] users = random.ints(ReadBenchmark.BATCH, 0, profiles.count()).toArray();
      List<List<String>> keys =
          Arrays.stream(users).mapToObj(user -> List.of(SampleProfiles.user(user))).toList();
      long began = System.nanoTime();
      List<ProfileLookup.Found> rows = lookup.findAsync(keys).join().get();
      millis.add((System.nanoTime() - began) / 1e6);
      for (int i = 0; i < users.length; i++) {
        if (!Arrays.equals(rows.get(i).profile().values(), profiles.profile(users[i]).values())) {
          throw new FootfallException("The profile of " + keys.get(i) + " was read wrongly.");
        }
      }
    }
    return millis;
  }

  private double bytesPerProfile(TableName table) {
    return admin.getRegionServers().join().stream()
            .flatMap(server -> admin.getRegionMetrics(server, table).join().stream())
            .mapToDouble(region -> region.getStoreFileSize().get(Size.Unit.BYTE))
            .sum()
        / profiles.count();
  }
}
