package dev.footfall.stats;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view's table in memory, with its rows in HBase's order. */
final class MemoryTable {
  static final Instant NOW = Instant.parse("2024-03-10T20:00:00Z");
  static final double THRESHOLD = 0.2;

  final Map<String, String> fingerprints = new HashMap<>();
  final Set<String> filling = new HashSet<>();
  final Set<String> behind = new HashSet<>();
  final Subject subject;
  int rowsRead;
  private final NavigableMap<byte[], Found> rows = new TreeMap<>(Arrays::compareUnsigned);

  MemoryTable(List<String> key, Column... features) {
    List<Column> keys = key.stream().map(name -> new Column(name, ValueType.STRING)).toList();
    Stream.of(features).forEach(feature -> fingerprints.put(feature.name(), "first"));
    ViewSchema view = new ViewSchema("view", keys, List.of(features));
    subject =
        new Subject(view, key.indexOf("user_id"), fingerprints, filling, behind, ZoneOffset.UTC);
  }

  /** Returns a table by user, whose only feature is {@code stat:x}. */
  static MemoryTable of(ValueType type, int users, IntFunction<@Nullable Object> value) {
    MemoryTable table = new MemoryTable(List.of("user_id"), new Column("stat:x", type));
    for (int user = 0; user < users; user++) {
      table.put(List.of("u" + user), new Object[] {value.apply(user)});
    }
    return table;
  }

  void put(List<String> key, @Nullable Object... values) {
    put(key, values, Map.of());
  }

  void damage(String user) {
    put(List.of(user), new Object[1], Map.of("stat:x", "damaged"));
  }

  RowSample sample(int wanted, long seed) {
    rowsRead = 0;
    return TableSampler.sample(subject, this::scan, wanted, NOW, new SplittableRandom(seed));
  }

  Summary summary() {
    return Summary.of(sample(20_000, 1), null);
  }

  ViewReport against(@Nullable Summary baseline) {
    return report(sample(20_000, 2), baseline);
  }

  FeatureReport onlyFeature(@Nullable Summary baseline) {
    return against(baseline).features().get(0);
  }

  static ViewReport report(RowSample sample, @Nullable Summary baseline) {
    return ViewReport.of(sample, Summary.of(sample, null), baseline, THRESHOLD);
  }

  static List<String> drifted(ViewReport report) {
    return report.features().stream()
        .filter(FeatureReport::hasDrifted)
        .map(FeatureReport::feature)
        .toList();
  }

  private void put(List<String> key, @Nullable Object[] values, Map<String, String> unreadable) {
    Profile profile = new Profile(key, 0, values, null);
    rows.put(
        ProfileKeys.row(key), new Found(profile, new BitSet(), new long[0], unreadable, Set.of()));
  }

  private Stream<Found> scan(KeyRange range) {
    Map<byte[], Found> part =
        range.stop().length == 0
            ? rows.tailMap(range.start())
            : rows.subMap(range.start(), range.stop());
    return part.values().stream().peek(row -> rowsRead++);
  }
}
