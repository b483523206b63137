package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.footfall.event.Samples;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.MirrorRows.Verdict;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MirrorFormatTest {
  private static final List<Column> THREE =
      List.of(Samples.COUNT, Samples.CITY, new Column("stat:s", ValueType.STRING));

  @Test
  void aRowHasTheDocumentedBytes() {
    byte[] row = rows(THREE, "f").encode(1, 2, 3, new Object[] {4L, null, ""});
    assertThat(HexFormat.of().formatHex(row))
        .matches("0{15}1" + "0{15}2" + ".{16}" + "0{15}3" + "090{15}4" + "00" + "01");
  }

  @Test
  void everyScalarReadsBackAndACutRowDoesNot() {
    List<Column> columns =
        Samples.SCALARS.keySet().stream().map(type -> new Column("stat:" + type, type)).toList();
    Object[] values = Samples.SCALARS.values().toArray();
    MirrorRows rows = rows(columns, "f");
    byte[] row = rows.encode(1, 2, -3, values);
    int[] places = rows.placesIn(columns);
    Object[] read = new Object[values.length];
    assertThat(rows.decode(row, places, read)).isEqualTo(-3);
    assertThat(read).isEqualTo(values);
    for (int length = 32; length <= row.length + 1; length++) {
      byte[] damaged = Arrays.copyOf(row, length);
      if (length != row.length) {
        assertThatIllegalArgumentException().isThrownBy(() -> rows.decode(damaged, places, read));
      }
    }
  }

  @Test
  void onlyARowOfTheGatesGenerationAndTheReadersFeaturesIsUsed() {
    MirrorRows rows = rows(THREE, "f");
    Gate gate = new Gate("run", 1, 7, true, false);
    Object[] values = new Object[3];
    assertThat(rows.judge(rows.encode(7, 2, 3, values), gate)).isEqualTo(Verdict.PRESENT);
    assertThat(List.of(rows.judge(MirrorRows.tombstone(7, 2), gate), rows.judge(null, gate)))
        .containsOnly(Verdict.ABSENT);
    assertThat(
            List.of(
                rows.judge(rows.encode(6, 2, 3, values), gate),
                rows.judge(rows(THREE, "changed").encode(7, 2, 3, values), gate),
                rows.judge(MirrorRows.referral(7, 2), gate),
                rows.judge(MirrorRows.tombstone(6, 2), gate),
                rows.judge(null, new Gate("run", 1, 7, true, true)),
                rows.judge(null, new Gate("run", 1, 7, false, false))))
        .containsOnly(Verdict.UNKNOWN);
  }

  @Test
  void keysAreAsDocumentedAndShardsAreSpreadOverTheSlots() {
    assertThat(new String(keys(1).row(0, List.of("a\0", "b")), ISO_8859_1))
        .isEqualTo("footfall:id:fad58de7:{0}:r:a\0\377\0\1b\0\1");
    MirrorKeys cluster = keys(16);
    assertThat(IntStream.range(0, 16).map(shard -> RedisServers.slot(cluster.gate(shard)) / 1024))
        .isEqualTo(IntStream.range(0, 16).boxed().toList());
    Map<Integer, Long> sizes =
        IntStream.range(0, 16_000)
            .mapToObj(user -> cluster.shardOf(List.of("" + user)))
            .collect(Collectors.groupingBy(shard -> shard, Collectors.counting()));
    assertThat(sizes.values()).hasSize(16).allMatch(size -> size > 800 && size < 1_200);
  }

  private static MirrorKeys keys(int shards) {
    return new MirrorKeys(
        new MirroredView("v", "id", shards, "", Set.of(), 1, 0, Set.of()), "main");
  }

  private static MirrorRows rows(List<Column> features, String fingerprint) {
    var meaning = new ColumnOwnership.Meaning(fingerprint, List.of(), 0, 0, null, false);
    return new MirrorRows(
        new ColumnOwnership(
            "main",
            new ViewSchema("v", List.of(), features),
            List.of(),
            0,
            features.stream().collect(Collectors.toMap(Column::name, feature -> meaning)),
            Map.of(),
            false,
            0,
            0));
  }
}
