package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.schema.Column;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Converts between one owner's values in a row and a Redis string. It is safe for use by many
 * threads, and is on both the read path and the per-event path.
 *
 * <p>The string starts with four numbers of 8 bytes: the generation, the cell timestamp, the id of
 * the owner's definitions, and the as-of time. Each feature follows as a varint and the bytes of
 * its HBase cell. The varint is 0 for NULL, and otherwise the length plus one. A tombstone ends
 * after the cell timestamp. A referral, which sends the reader to HBase, has the id 0 and ends
 * there.
 */
public final class MirrorRows {
  /** What Redis says about a key. */
  public enum Verdict {
    /** The string holds the current values. */
    PRESENT,
    /** The owner has no row for the key. */
    ABSENT,
    /** Only HBase can tell. */
    UNKNOWN
  }

  private static final int TIMESTAMP_AT = 8;
  private static final int DEFINITIONS_AT = 16;
  private static final int AS_OF_AT = 24;
  private static final int VALUES_AT = 32;

  private final List<String> qualifiers;
  private final ValueType[] types;
  private final long definitions;

  public MirrorRows(ColumnOwnership owner) {
    List<Column> features = owner.view().features();
    qualifiers = features.stream().map(Column::name).toList();
    types = features.stream().map(Column::type).toArray(ValueType[]::new);
    StringBuilder text = new StringBuilder();
    for (Column feature : features) {
      ColumnOwnership.Meaning meaning =
          Objects.requireNonNull(owner.meanings().get(feature.name()));
      text.append(List.of(feature.name(), feature.type(), meaning.fingerprint(), meaning.above()));
    }
    definitions = ByteBuffer.wrap(Salt.md5(text.toString())).getLong() | 1;
  }

  /** The id of the owner's features, their order and their meanings. It is never 0. */
  public long definitions() {
    return definitions;
  }

  /** Judges the string that was read together with a gate that {@link Gate#admits} the reader. */
  public Verdict judge(byte @Nullable [] row, Gate gate) {
    if (row == null) {
      return gate.provesAbsence() ? Verdict.ABSENT : Verdict.UNKNOWN;
    }
    ByteBuffer bytes = ByteBuffer.wrap(row);
    if (row.length < DEFINITIONS_AT || bytes.getLong(0) != gate.generation()) {
      return Verdict.UNKNOWN;
    }
    if (isTombstone(row)) {
      return Verdict.ABSENT;
    }
    return row.length >= VALUES_AT && bytes.getLong(DEFINITIONS_AT) == definitions
        ? Verdict.PRESENT
        : Verdict.UNKNOWN;
  }

  /** Returns, for each of the owner's features, its index among the wanted ones, or -1. */
  public int[] placesIn(List<Column> wanted) {
    List<String> names = wanted.stream().map(Column::name).toList();
    return qualifiers.stream().mapToInt(names::indexOf).toArray();
  }

  /**
   * Decodes a {@link Verdict#PRESENT} row into the {@link #placesIn places} of {@code values}, and
   * returns its as-of time.
   *
   * @throws IllegalArgumentException if the string is damaged
   */
  public long decode(byte[] row, int[] places, @Nullable Object[] values) {
    ByteReader cells = new ByteReader().wrap(row, VALUES_AT, row.length);
    try {
      for (int i = 0; i < types.length; i++) {
        int length = cells.readCount() - 1;
        int at = cells.position();
        if (length != -1) {
          cells.skip(Objects.checkIndex(length, row.length - at + 1));
        }
        if (places[i] >= 0) {
          values[places[i]] = length < 0 ? null : read(types[i], row, at, length);
        }
      }
    } catch (IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("The mirrored row is too short", e);
    }
    if (cells.hasMore()) {
      throw new IllegalArgumentException("The mirrored row is too long");
    }
    return ByteBuffer.wrap(row).getLong(AS_OF_AT);
  }

  /** Encodes all of the owner's values, in the order of its features. */
  public byte[] encode(long generation, long timestamp, long asOf, @Nullable Object[] values) {
    ByteWriter row = new ByteWriter();
    row.writeFixed(generation, Long.BYTES).writeFixed(timestamp, Long.BYTES);
    row.writeFixed(definitions, Long.BYTES).writeFixed(asOf, Long.BYTES);
    for (int i = 0; i < types.length; i++) {
      byte[] cell = CellCodec.encode(types[i], values[i]);
      row.writeUnsigned(values[i] == null ? 0 : cell.length + 1L).write(cell);
    }
    return row.toArray();
  }

  public static byte[] tombstone(long generation, long timestamp) {
    return ByteBuffer.allocate(DEFINITIONS_AT).putLong(generation).putLong(timestamp).array();
  }

  /** Encodes a row that exists, but whose values only HBase has. */
  public static byte[] referral(long generation, long timestamp) {
    return ByteBuffer.allocate(AS_OF_AT).putLong(generation).putLong(timestamp).array();
  }

  public static boolean isTombstone(byte[] row) {
    return row.length == DEFINITIONS_AT;
  }

  /** Returns the cell timestamp of a row, a tombstone or a referral. */
  public static long timestamp(byte[] row) {
    return ByteBuffer.wrap(row).getLong(TIMESTAMP_AT);
  }

  /** Reads the commonest types in place, to save a copy of the cell. */
  private static @Nullable Object read(ValueType type, byte[] row, int at, int length) {
    ValueType.Kind kind = type.kind();
    if (kind == ValueType.Kind.BIGINT && length == Long.BYTES) {
      return ByteBuffer.wrap(row).getLong(at);
    } else if (kind == ValueType.Kind.DOUBLE && length == Double.BYTES) {
      return ByteBuffer.wrap(row).getDouble(at);
    } else if (kind == ValueType.Kind.STRING) {
      return new String(row, at, length, UTF_8);
    }
    return CellCodec.decode(type, Arrays.copyOfRange(row, at, at + length));
  }
}
