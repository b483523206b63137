package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes the rows that {@code ROW_NUMBER} ranks, and encodes them. It has no result of its own:
 * a window keeps a key's newest rows, and other aggregates read them.
 *
 * <p>The call's arguments are the sort keys that follow the event time, and then the columns that
 * are read. Its constants are the number of rows to keep, and then each sort key's {@link #order}.
 * A row's bytes are the length of its sort keys, the keys and the columns. Of two rows of one time,
 * the one with the greater keys and columns has the lower row number.
 */
public final class RowRanking implements Aggregate {
  public static final int MAX_ROWS = 10_000;

  private static final int DESCENDING = 1;
  private static final int NULLS_FIRST = 2;

  private final List<ValueType> types;
  private final int limit;
  private final int[] orders;
  private final ByteWriter keys = new ByteWriter();

  public RowRanking(AggregateCall call) {
    types = call.argumentTypes();
    limit = call.constants().get(0).intValue();
    orders = call.constants().stream().skip(1).mapToInt(Number::intValue).toArray();
  }

  /** Returns the constant that stands for a sort key's order. */
  public static long order(boolean descending, boolean nullsFirst) {
    return (descending ? DESCENDING : 0) | (nullsFirst ? NULLS_FIRST : 0);
  }

  /** Returns how many rows a key keeps. */
  public int limit() {
    return limit;
  }

  public int columns() {
    return types.size() - orders.length;
  }

  /** Encodes a row, given the values of the call's arguments. This is the per-event path. */
  public void write(@Nullable Object[] arguments, ByteWriter out) {
    keys.clear();
    for (int i = 0; i < orders.length; i++) {
      writeKey(i, arguments[i]);
    }
    out.writeUnsigned(keys.size()).write(keys.array(), 0, keys.size());
    for (int i = orders.length; i < arguments.length; i++) {
      ValueCodec.writeNullable(types.get(i), arguments[i], out);
    }
  }

  /** Decodes a row's columns into the array, starting at an index. */
  public void readColumns(ByteReader columns, @Nullable Object[] row, int from) {
    for (int i = 0; i < columns(); i++) {
      row[from + i] = ValueCodec.readNullable(types.get(orders.length + i), columns);
    }
  }

  private void writeKey(int index, @Nullable Object value) {
    if (value == null) {
      keys.write((orders[index] & NULLS_FIRST) == 0 ? 0 : 2);
      return;
    }
    int start = keys.write(1).size();
    ValueCodec.write(types.get(index), value, keys);
    for (int i = start; (orders[index] & DESCENDING) == 0 && i < keys.size(); i++) {
      keys.array()[i] = (byte) ~keys.array()[i];
    }
  }
}
