package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of our HBase tables as flat rows. */
interface StoredRows extends Serializable {
  /** Enough for tasks to share a scan evenly. */
  int SCAN_PARTS = 16;

  /** Some of the rows. The stream must be closed. */
  interface Read extends Serializable {
    Stream<@Nullable Object[]> rows(Store store, ClassLoader userCode);
  }

  List<Column> columns();

  /** Empty if the rows have no key among their columns. */
  List<String> key();

  /** Reads that find at least the rows which meet the conditions; empty if only a scan would. */
  Optional<List<Read>> find(Conditions conditions);

  Read scan(KeyRange range);
}
