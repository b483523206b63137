package dev.footfall.catalog;

import dev.footfall.schema.Column;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Presents one of Footfall's HBase tables as flat SQL rows. */
interface StoredRows extends Serializable {
  /**
   * The number of key ranges in a full scan, which is enough to spread it evenly over the tasks.
   */
  int SCAN_PARTS = 16;

  /** Reads a part of the table. The caller must close the stream. */
  interface Read extends Serializable {
    Stream<@Nullable Object[]> rows(Store store, ClassLoader userCode);
  }

  List<Column> columns();

  /** Returns the primary key's columns, or an empty list if the columns contain no unique key. */
  List<String> key();

  /**
   * Returns reads that cover all the rows that meet the conditions, and possibly other rows too.
   * Returns empty if only a full scan can find those rows.
   */
  Optional<List<Read>> find(Conditions conditions);

  /** Returns whether {@link #find} reads only single rows by key, or single users' events. */
  default boolean isKeyLookup(Conditions conditions) {
    return false;
  }

  /** Says how to write a lookup join for which {@link #find} needs no scan. */
  default String lookupAdvice() {
    return "Join on its first key column; if that is a time or a float, join the $hbase table on PROFILE_KEY.";
  }

  Read scan(KeyRange range);
}
