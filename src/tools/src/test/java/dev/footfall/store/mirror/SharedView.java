package dev.footfall.store.mirror;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.ColumnOwnership.Meaning;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.value.ValueType;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * A view with a key of two columns, which two pipelines and an import write. Its HBase cells are in
 * memory, and its mirror is in a real Redis.
 */
final class SharedView {
  /** The first sample is the value over no events. */
  private record Feature(String owner, Column column, List<?> samples) {}

  private static final List<Column> KEYS =
      List.of(new Column("user_id", ValueType.STRING), new Column("shop", ValueType.STRING));
  private static final List<Feature> FEATURES =
      List.of(
          feature("late", "stat:n", ValueType.BIGINT, 0L, -1L, Long.MAX_VALUE),
          feature("late", "stat:bucket", ValueType.BIGINT, null, 3L),
          feature("late", "stat:seen", ValueType.INSTANT, null, Instant.ofEpochSecond(5, 123_456)),
          feature("first", "stat:text", ValueType.STRING, "", null, "é\0", "x".repeat(300)),
          feature("first", "stat:new", ValueType.DOUBLE, 0.0, -0.0, Double.NaN, null),
          feature("first", "stat:ids", ValueType.array(ValueType.BIGINT), List.of(), List.of(1L)),
          feature(ColumnOwnership.IMPORT, "base:city", ValueType.STRING, null, "", "Oslo"),
          feature(
              ColumnOwnership.IMPORT, "base:fee", ValueType.decimal(5, 2), null, BigDecimal.TEN));

  static final List<Column> COLUMNS = FEATURES.stream().map(Feature::column).toList();
  static final List<ColumnOwnership> OWNERS =
      List.of(owner("late"), owner("first"), owner(ColumnOwnership.IMPORT));

  final MirroredView record;
  final List<HandMirror> mirrors;

  /** The keys that have been read from HBase. */
  final List<List<String>> askedOfHBase = new CopyOnWriteArrayList<>();

  private final Map<List<String>, List<Cell>> cells = new HashMap<>();

  SharedView(RedisServers servers, int shards) {
    String id = UUID.randomUUID().toString();
    record = new MirroredView("v", id, shards, "here", Set.of("first", "late"), 3, 2, Set.of());
    mirrors = OWNERS.stream().map(owner -> new HandMirror(servers, record, owner)).toList();
    mirrors.forEach(mirror -> mirror.open(true));
  }

  /** Lets a random subset of the owners write random values of each key, to both stores. */
  List<List<String>> fill(int count, Random random) {
    List<List<String>> keys = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      keys.add(List.of("u" + i, List.of("", "{a}", "\0\1", "店").get(i % 4)));
      for (int owner = 0; owner < OWNERS.size(); owner++) {
        if (random.nextInt(3) > 0) {
          write(owner, keys.get(i), random);
        }
      }
    }
    return keys;
  }

  /** Returns the Redis value. */
  byte[] write(int index, List<String> key, Random random) {
    ColumnOwnership owner = OWNERS.get(index);
    @Nullable Object[] values =
        features(owner.pipeline()).stream()
            .map(feature -> feature.samples().get(random.nextInt(feature.samples().size())))
            .toArray();
    long asOf = random.nextInt(1_000_000);
    new ProfileRows(owner.view(), List.of(owner), Map.of(), false)
        .encode(new Profile(key, asOf, values, null))
        .toPut(10)
        .getFamilyCellMap()
        .values()
        .forEach(cells.computeIfAbsent(key, unused -> new ArrayList<>())::addAll);
    byte[] row = mirrors.get(index).encode(asOf, values);
    mirrors.get(index).set(key, row);
    return row;
  }

  ServingLookup lookup(MirrorReader reader, List<Column> chosen) {
    return lookup(reader, chosen, record, HandMirror.patiently());
  }

  ServingLookup lookup(
      MirrorReader reader, List<Column> chosen, MirroredView known, Deadline expiry) {
    return reader.lookup(
        Optional.of(known), expiry, rows(chosen), timeout -> hbase(chosen, askedOfHBase));
  }

  /** Describes what HBase alone gives. */
  List<String> expected(List<Column> chosen, List<List<String>> keys) {
    return describe(hbase(chosen, new ArrayList<>()).findAsync(keys).join().get());
  }

  static List<String> describe(List<Found> rows) {
    return rows.stream()
        .map(
            row ->
                List.of(
                        row.profile().key(),
                        row.profile().asOf(),
                        Arrays.toString(row.profile().values()),
                        row.known(),
                        Arrays.toString(row.asOfTimes()),
                        row.missing())
                    .toString())
        .toList();
  }

  private static ProfileRows rows(List<Column> chosen) {
    Map<String, Readiness> readiness = Map.of("stat:new", new Readiness(true, 0));
    return new ProfileRows(new ViewSchema("v", KEYS, chosen), OWNERS, readiness, false);
  }

  private ProfileLookup hbase(List<Column> chosen, List<List<String>> asked) {
    Object table =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {AsyncTable.class},
            (proxy, method, arguments) ->
                CompletableFuture.completedFuture(
                    arguments[0] instanceof List<?> gets
                        ? gets.stream().map(get -> read((Get) get, asked)).toList()
                        : read((Get) arguments[0], asked)));
    return new ProfileLookup((AsyncTable<?>) table, new HBaseCalls("memory"), rows(chosen));
  }

  private Result read(Get get, List<List<String>> asked) {
    List<String> key = ProfileKeys.parse(get.getRow(), KEYS.size());
    asked.add(key);
    return Result.create(cells.getOrDefault(key, List.of()));
  }

  private static Feature feature(
      String owner, String name, ValueType type, @Nullable Object... samples) {
    return new Feature(owner, new Column(name, type), Arrays.asList(samples));
  }

  private static List<Feature> features(String owner) {
    return FEATURES.stream().filter(feature -> feature.owner().equals(owner)).toList();
  }

  private static ColumnOwnership owner(String name) {
    Map<String, Meaning> meanings = new HashMap<>();
    for (Feature feature : features(name)) {
      Column column = feature.column();
      Object empty = feature.samples().get(0);
      String hex =
          empty == null ? null : HexFormat.of().formatHex(CellCodec.encode(column.type(), empty));
      boolean readsKey = column.name().equals("stat:bucket");
      meanings.put(column.name(), new Meaning(column.name(), List.of(), 0, 0, hex, readsKey));
    }
    ViewSchema view =
        new ViewSchema("v", KEYS, features(name).stream().map(Feature::column).toList());
    return new ColumnOwnership(
        name, view, List.of(), 0, meanings, Map.of(), !name.equals("first"), 0, 0);
  }
}
