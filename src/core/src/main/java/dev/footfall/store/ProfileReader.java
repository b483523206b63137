package dev.footfall.store;

import dev.footfall.feature.ViewSchema;
import dev.footfall.store.ProfileLookup.Found;
import dev.footfall.window.Profile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/** Reads one view. Keys are given as text, and streams must be closed. */
public final class ProfileReader {
  /** What a tolerant reader gives as the instant of a row that has lost it. */
  public static final long NO_INSTANT = Long.MIN_VALUE;

  private static final byte[] FAMILY = Bytes.toBytes(ProfileRows.FAMILY);

  private final TableReader table;
  private final ViewSchema view;
  private final ProfileRows rows;

  /** What a tolerant reader gives for a cell that is not of its feature's type. */
  public record Garbled(String bytes) {}

  ProfileReader(
      TableReader table,
      ViewSchema view,
      List<Claim> claims,
      Map<String, Readiness> readiness,
      boolean tolerant) {
    this.table = table;
    this.view = view;
    this.rows = new ProfileRows(view, claims, readiness, tolerant);
  }

  /** One answer for each whole key, in the keys' order. */
  public List<Optional<Profile>> get(List<List<String>> keys) {
    List<Get> gets =
        keys.stream().map(key -> new Get(ProfileKeys.row(key)).addFamily(FAMILY)).toList();
    return table.get(gets).stream().map(rows::decode).toList();
  }

  /** The profiles whose first key columns, or all of them, have these values. */
  public Stream<Profile> startingWith(List<String> leadingColumns) {
    return leadingColumns.size() == view.keys().size()
        ? get(List.of(leadingColumns)).stream().flatMap(Optional::stream)
        : scan(ProfileKeys.under(leadingColumns).scan());
  }

  /** The profiles in row-key order. It leaves HBase's block cache to the point reads. */
  public Stream<Profile> scan(KeyRange range) {
    return scan(range.scan().setCacheBlocks(false));
  }

  /** What a key with no row reads as. */
  public Found absent(List<String> key) {
    return rows.find(Result.EMPTY_RESULT, key);
  }

  /** As {@link #startingWith}, but a damaged cell is listed in its row and fails nothing. */
  public Stream<Found> find(List<String> leadingColumns) {
    return found(
        leadingColumns.size() == view.keys().size()
            ? table
                .get(List.of(new Get(ProfileKeys.row(leadingColumns)).addFamily(FAMILY)))
                .stream()
            : table.scan(ProfileKeys.under(leadingColumns).scan().addFamily(FAMILY)));
  }

  /** As {@link #scan(KeyRange)}, but a damaged cell is listed in its row and fails nothing. */
  public Stream<Found> find(KeyRange range) {
    return found(table.scan(range.scan().setCacheBlocks(false).addFamily(FAMILY)));
  }

  private Stream<Found> found(Stream<Result> results) {
    return results.filter(rows::isWritten).map(rows::find);
  }

  private Stream<Profile> scan(Scan scan) {
    return table.scan(scan.addFamily(FAMILY)).map(rows::decode).flatMap(Optional::stream);
  }
}
