package dev.footfall.store.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.junit.jupiter.api.Test;

/** Tests how the removal of a row merges with the writes around it. */
class RowWriteTest {
  private static final CellName FIRST = new CellName("f", "a");
  private static final CellName SECOND = new CellName("f", "b");
  private static final byte[] VALUE = {1};

  @Test
  void aLaterRemovalDeletesEveryCellUpToItsOwnTimestamp() {
    RowWrite write = write().set(0, VALUE);

    write.merge(write().removing());

    assertThat(write.toMutation(7)).isInstanceOf(Delete.class);
    assertThat(write.toMutation(7).getFamilyCellMap().get(FIRST.family))
        .extracting(cell -> cell.getTimestamp())
        .containsExactly(7L, 7L);
  }

  @Test
  void aWriteAfterARemovalBringsBackNoEarlierCell() {
    RowWrite write = write().set(0, VALUE);

    write.merge(write().removing());
    write.merge(write().set(1, VALUE));

    Put put = (Put) write.toMutation(7);
    assertThat(put.has(FIRST.family, FIRST.qualifier)).isFalse();
    assertThat(put.has(SECOND.family, SECOND.qualifier, VALUE)).isTrue();
  }

  @Test
  void writesWithOtherCellsAreMergedByNameAndKeepTheirOwnTimestamp() {
    RowWrite write = new RowWrite(new byte[] {9}, List.of()).set(SECOND, VALUE).at(3);

    write.merge(new RowWrite(new byte[] {9}, List.of()).set(FIRST, new byte[] {2}).at(5));

    Put put = (Put) write.toMutation(7);
    assertThat(put.has(FIRST.family, FIRST.qualifier, 5, new byte[] {2})).isTrue();
    assertThat(put.has(SECOND.family, SECOND.qualifier, 5, VALUE)).isTrue();
  }

  private static RowWrite write() {
    return new RowWrite(new byte[] {9}, List.of(FIRST, SECOND));
  }
}
