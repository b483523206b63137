package dev.footfall.store.meta;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.UnreadableDataException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the meta table, in which each cell holds one JSON document. Concurrent writers
 * use {@link #replace}, which is a compare-and-set.
 */
public final class MetaTable {
  public static final String FAMILY = "cf";

  private static final byte[] FAMILY_BYTES = Bytes.toBytes(FAMILY);

  /** Stores a record's components only. By default, Jackson also stores a public {@code isX()}. */
  static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE);

  /** A document together with its stored text, which {@link #replace} compares with the cell. */
  public record Stored<T>(T value, String json) {}

  private final AsyncTable<?> table;
  private final HBaseCalls calls;

  public MetaTable(AsyncTable<?> table, HBaseCalls calls) {
    this.table = table;
    this.calls = calls;
  }

  MetaTable until(Deadline deadline) {
    return new MetaTable(table, calls.until(deadline));
  }

  public <T> Optional<Stored<T>> read(String row, String qualifier, Class<T> type) {
    Get get = new Get(Bytes.toBytes(row)).addColumn(FAMILY_BYTES, Bytes.toBytes(qualifier));
    return Optional.ofNullable(read(get, type).get(qualifier));
  }

  /** Reads all the documents of a row atomically, by qualifier. */
  public <T> Map<String, Stored<T>> readRow(String row, Class<T> type) {
    return read(new Get(Bytes.toBytes(row)).addFamily(FAMILY_BYTES), type);
  }

  /** Like {@link #read}, for a caller that will not {@link #replace} the document. */
  public <T> Optional<T> value(String row, String qualifier, Class<T> type) {
    return read(row, qualifier, type).map(Stored::value);
  }

  /** Returns all the documents of a row, ordered by qualifier. */
  public <T> List<T> values(String row, Class<T> type) {
    return readRow(row, type).values().stream().map(Stored::value).toList();
  }

  public void write(String row, String qualifier, Object value) {
    calls.await(table.put(put(row, qualifier, value)), "write to " + table.getName());
  }

  /** Deletes cells of a row. The list must not be empty, or HBase would delete the whole row. */
  public void delete(String row, List<String> qualifiers) {
    Delete delete = new Delete(Bytes.toBytes(row));
    qualifiers.forEach(qualifier -> delete.addColumns(FAMILY_BYTES, Bytes.toBytes(qualifier)));
    calls.await(table.delete(delete), "write to " + table.getName());
  }

  /**
   * Writes the value if the cell still holds {@code expected}, or is absent if that is null.
   * Returns whether it wrote.
   */
  public boolean replace(String row, String qualifier, @Nullable Stored<?> expected, Object value) {
    CheckAndMutate.Builder check = CheckAndMutate.newBuilder(Bytes.toBytes(row));
    byte[] cell = Bytes.toBytes(qualifier);
    CheckAndMutate.Builder condition =
        expected == null
            ? check.ifNotExists(FAMILY_BYTES, cell)
            : check.ifEquals(FAMILY_BYTES, cell, Bytes.toBytes(expected.json()));
    CheckAndMutate change = condition.build(put(row, qualifier, value));
    return calls.await(table.checkAndMutate(change), "write to " + table.getName()).isSuccess();
  }

  /** Writes a value that HBase forgets after {@code life}, unless the cell exists. */
  public void create(String row, String qualifier, Object value, Duration life) {
    CheckAndMutate change =
        CheckAndMutate.newBuilder(Bytes.toBytes(row))
            .ifNotExists(FAMILY_BYTES, Bytes.toBytes(qualifier))
            .build(put(row, qualifier, value).setTTL(life.toMillis()));
    calls.await(table.checkAndMutate(change), "write to " + table.getName());
  }

  private <T> Map<String, Stored<T>> read(Get get, Class<T> type) {
    Result row = calls.await(table.get(get), "read " + table.getName());
    Map<String, Stored<T>> documents = new LinkedHashMap<>();
    for (Cell cell : row.isEmpty() ? new Cell[0] : row.rawCells()) {
      String json = Bytes.toString(CellUtil.cloneValue(cell));
      String qualifier = Bytes.toString(CellUtil.cloneQualifier(cell));
      try {
        documents.put(qualifier, new Stored<>(JSON.readValue(json, type), json));
      } catch (IOException e) {
        throw new UnreadableDataException(
            String.format(
                "Cell %s of row %s in %s is not as Footfall wrote it. Restore it from a snapshot.",
                qualifier, Bytes.toStringBinary(get.getRow()), table.getName()),
            e);
      }
    }
    return documents;
  }

  private static Put put(String row, String qualifier, Object value) {
    try {
      return new Put(Bytes.toBytes(row))
          .addColumn(FAMILY_BYTES, Bytes.toBytes(qualifier), JSON.writeValueAsBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
