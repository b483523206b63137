package dev.footfall.mirror;

import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.hbase.UnreadableDataException;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/** Reads one owner's rows from HBase, for a copy. */
final class StoredRows {
  private static final int PAGE_ROWS = 1_000;
  private static final long PAGE_BYTES = 8 << 20;
  private static final int IMPORT_GENERATIONS_PER_TTL = 8;

  private final TableReader table;
  private final ColumnOwnership owner;
  private final ProfileRows rows;
  private final RowEncoder encoder;
  private final Set<byte[]> qualifiers = new TreeSet<>(Bytes.BYTES_COMPARATOR);

  StoredRows(Store store, ColumnOwnership owner, RowEncoder encoder) {
    this.table = store.reader(store.names().view(owner.view().name()));
    this.owner = owner;
    this.rows = new ProfileRows(owner.view(), List.of(owner), Map.of(), false);
    this.encoder = encoder;
    rows.names().forEach(name -> qualifiers.add(name.qualifier));
  }

  /**
   * Returns how long a generation of imported rows lasts. The jobs renew imported cells in HBase
   * alone, so a copy can vouch only for those that outlast its generation without being renewed.
   */
  static long importGenerationMillis(RowEncoder encoder) {
    return encoder.ttlMillis() / IMPORT_GENERATIONS_PER_TTL;
  }

  /**
   * Reads a page of the table, whoever wrote its rows. If the owner has few of them, a page of its
   * own could outlast {@link ShardScript#COPY_WINDOW} at every attempt.
   */
  ScanPage<EncodedRow> firstOf(KeyRange range) {
    Scan scan = range.scan().setCacheBlocks(false).setLimit(PAGE_ROWS);
    scan.addFamily(Bytes.toBytes(ProfileRows.FAMILY));
    List<Result> read = new ArrayList<>();
    long bytes = 0;
    try (Stream<Result> results = table.scan(scan)) {
      for (Iterator<Result> each = results.iterator(); bytes < PAGE_BYTES && each.hasNext(); ) {
        read.add(each.next());
        bytes += Result.getTotalSizeOfCells(read.get(read.size() - 1));
      }
    }
    List<EncodedRow> encoded =
        read.stream()
            .map(this::ownCells)
            .filter(row -> !row.isEmpty())
            .map(this::encode)
            .flatMap(Optional::stream)
            .toList();
    return ScanPage.of(encoded, read, range, read.size() < PAGE_ROWS && bytes < PAGE_BYTES);
  }

  private Result ownCells(Result row) {
    return Result.create(
        Arrays.stream(row.rawCells())
            .filter(cell -> qualifiers.contains(CellUtil.cloneQualifier(cell)))
            .toArray(Cell[]::new));
  }

  private Optional<EncodedRow> encode(Result row) {
    LongSummaryStatistics timestamps =
        Arrays.stream(row.rawCells()).mapToLong(Cell::getTimestamp).summaryStatistics();
    long latest = timestamps.getMax();
    long expiry = latest + encoder.ttlMillis();
    if (owner.isImport()) {
      // The second generation is a margin for clocks that differ.
      long end = System.currentTimeMillis() + 2 * importGenerationMillis(encoder);
      expiry = Math.max(expiry, end);
      if (timestamps.getMin() + encoder.ttlMillis() < end) {
        return Optional.of(referral(row, latest, expiry));
      }
    }
    try {
      Optional<Profile> profile = rows.decode(row);
      return profile.map(found -> encoder.stored(found, latest));
    } catch (UnreadableDataException damaged) {
      return Optional.of(referral(row, latest, expiry));
    }
  }

  private EncodedRow referral(Result row, long timestamp, long expiry) {
    List<String> key = ProfileKeys.parse(row.getRow(), owner.view().keys().size());
    return RowEncoder.referral(key, timestamp, expiry);
  }
}
