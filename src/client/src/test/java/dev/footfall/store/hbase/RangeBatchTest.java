package dev.footfall.store.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.Result;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangeBatchTest {
  private static final int PAGE_ROWS = 8;

  /** The scan of three ranges stops after twelve rows. A dash is a range that is left open. */
  @ParameterizedTest
  @CsvSource({
    "1, 0, 2, 1 0 2",
    "0, 0, 0, 0 0 0",
    "9, 1, 1, 8 1 1",
    "9, 1, 5, 8 1 -",
    "5, 7, 0, 5 - -",
    "4, 9, 1, 4 8 -",
    "30, 0, 1, 8 - -",
    "0, 0, 30, 0 0 8"
  })
  void aRangeHasAPageOnlyIfNoRowOfItWasCutOff(int first, int second, int third, String sizes) {
    int[] stored = {first, second, third};
    List<KeyRange> ranges =
        IntStream.range(0, 3).mapToObj(i -> KeyRange.startingWith(new byte[] {(byte) i})).toList();
    RangeBatch batch = RangeBatch.of(ranges, range -> "region").get(0);
    List<Result> rows =
        IntStream.range(0, 3)
            .boxed()
            .flatMap(range -> IntStream.range(0, stored[range]).mapToObj(i -> row(range, i)))
            .limit(batch.scan().getLimit())
            .toList();

    Map<KeyRange, List<Result>> pages = new HashMap<>();
    batch.split(rows, PAGE_ROWS, pages);

    assertThat(ranges)
        .map(range -> pages.containsKey(range) ? "" + pages.get(range).size() : "-")
        .containsExactly(sizes.split(" "));
    pages.forEach((range, page) -> assertThat(page).allMatch(row -> range.contains(row.getRow())));
  }

  private static Result row(int range, int index) {
    return Result.create(List.of(new KeyValue(new byte[] {(byte) range, (byte) index}, 1L)));
  }
}
