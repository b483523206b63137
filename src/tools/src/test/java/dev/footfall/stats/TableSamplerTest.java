package dev.footfall.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.footfall.schema.Column;
import dev.footfall.stats.RowSample.Reach;
import dev.footfall.store.hbase.Salt;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableSamplerTest {
  private static final Column X = new Column("stat:x", ValueType.INT);

  @Test
  void aSmallTableIsReadOnceWhereverTheScanStarts() {
    MemoryTable table = MemoryTable.of(ValueType.INT, 500, user -> user);
    for (int seed = 0; seed < 5; seed++) {
      RowSample sample = table.sample(1_000, seed);
      assertThat(sample.reach()).isEqualTo(Reach.ALL_ROWS);
      assertThat(sample.rows().stream().map(row -> (Integer) row.values()[0]).sorted())
          .containsExactlyElementsOf(IntStream.range(0, 500).boxed().toList());
    }
  }

  /**
   * Only a few salts are filled, each with more rows than the sample. Most scans reach abc0 first.
   */
  @Test
  void theOldestIdsOfASaltAreNotPreferred() {
    MemoryTable table = new MemoryTable(List.of("user_id"), X);
    int ids = 1_000_000;
    for (int id = ids; id < 2 * ids; id++) {
      if (Salt.of("" + id).startsWith("abc")) {
        table.put(List.of("" + id), id - ids);
      }
    }
    double mean =
        IntStream.range(0, 400)
            .mapToObj(seed -> table.sample(5, seed).rows())
            .flatMap(List::stream)
            .mapToInt(row -> (Integer) row.values()[0])
            .average()
            .orElseThrow();
    List<RowSample.Row> firstSalt =
        table.sample(1_000, 0).rows().stream()
            .filter(row -> Salt.of(row.key().get(0)).equals("abc0"))
            .toList();
    assertThat(firstSalt).hasSizeGreaterThan(10);
    assertThat(mean)
        .isCloseTo(
            firstSalt.stream().mapToInt(row -> (Integer) row.values()[0]).average().orElseThrow(),
            within(0.03 * ids));
  }

  @Test
  void aLargeTableCostsAboutAsManyRowsAsTheSample() {
    MemoryTable table = MemoryTable.of(ValueType.INT, 20_000, user -> user);
    assertThat(table.sample(500, 3).rows()).hasSize(500);
    assertThat(table.rowsRead).isBetween(500, 520);
  }

  @Test
  void rowsThatShareAUserAreSpreadOverManyUsersAndCountForLess() {
    MemoryTable table = new MemoryTable(List.of("user_id", "category"), X);
    for (int row = 0; row < 40_000; row++) {
      table.put(List.of("u" + row / 40, "c" + row % 40), row / 40);
    }
    Summary baseline = Summary.of(table.sample(500, 0), null);
    assertThat(baseline.features().get("stat:x").clusters()).isGreaterThanOrEqualTo(50);
    for (int seed = 1; seed < 30; seed++) {
      FeatureReport feature =
          MemoryTable.report(table.sample(500, seed), baseline).features().get(0);
      assertThat(feature.drift().status()).as("%s", feature.drift()).isEqualTo(Drift.Status.STABLE);
    }
  }

  @Test
  void aScanThatCannotLeaveOneHugeKeyEndsAndIsNotJudged() {
    MemoryTable table = new MemoryTable(List.of("country", "user_id"), X);
    for (int user = 0; user < 110_000; user++) {
      table.put(List.of("de", "u" + user), 1);
    }
    ViewReport report =
        MemoryTable.report(table.sample(100, 0), MemoryTable.of(X.type(), 99, user -> 7).summary());

    assertThat(table.rowsRead).isLessThan(101_000);
    assertThat(report.notes()).singleElement().asString().contains("one value of country");
    assertThat(report.features().get(0).drift().status()).isEqualTo(Drift.Status.TOO_FEW_ROWS);
  }
}
