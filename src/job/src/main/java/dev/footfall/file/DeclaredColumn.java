package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.text.Numbers;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.format.CellParser;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Reads a column of an {@link InputTable} as the type that a definitions file declares for it, by
 * the rules for events' values. A bad value is a {@link FootfallException} that names the column.
 */
public final class DeclaredColumn {
  private final Column declared;
  private final ZoneId zone;
  private final String name;
  private final ValueType inFile;
  private final boolean floatSpelled;
  private final CellParser parser;

  /** Throws if the table lacks the column. */
  public DeclaredColumn(InputTable table, Column declared, ZoneId zone) {
    this.declared = declared;
    this.zone = zone;
    name = table.require(declared.name());
    inFile = table.type(name);
    floatSpelled = declared.type().equals(ValueType.STRING) && table.isFloatSpelled(name);
    parser = new CellParser(declared, zone);
  }

  /** Returns the column's name, as the file spells it. */
  public String name() {
    return name;
  }

  public ValueType type() {
    return declared.type();
  }

  /**
   * Whether it is a STRING whose cells are all whole numbers, some of them written like {@code
   * 7.0}. That is text, as it is in events. But pandas also writes the id 7 that way.
   */
  public boolean isFloatSpelled() {
    return floatSpelled;
  }

  /** Returns the row's value. An empty cell is NULL. */
  public @Nullable Object value(TableRow row) {
    Object cell = row.cells().get(name);
    if (cell instanceof String text && type().equals(ValueType.STRING)) {
      return text;
    }
    try {
      if (cell instanceof TextTables.Dotted && type().numeric() && !inFile.floating()) {
        throw BadRecord.wrongType(
            cell.toString(),
            "may have a dot that marks thousands; write numbers without such marks");
      }
      // The rule for ids, which drops a whole number's fraction, would turn -0.0 into 0.
      boolean asWritten = type().floating() && (cell instanceof Number || cell instanceof JsonText);
      String text = asWritten ? String.valueOf(cell) : text(row);
      return text.isBlank() ? null : parser.parse(text);
    } catch (BadRecord e) {
      throw invalid(e);
    }
  }

  /**
   * Like {@link #value}, but refuses an id that has lost digits, since it would be another's. A
   * FLOAT or a DOUBLE is a quantity, of which a key may be a range.
   */
  public @Nullable Object id(TableRow row) {
    if (!type().floating()) {
      requireAllDigits(row, text(row));
    }
    return value(row);
  }

  /** Returns the row's value for a column of a stored key, which cannot be empty or very long. */
  public Object key(TableRow row) {
    String text = text(row);
    if (text.isBlank() || !Limits.fitsKey(text)) {
      throw new FootfallException(
          name
              + (text.isBlank()
                  ? " is empty."
                  : " is longer than " + Limits.KEY_BYTES + " bytes."));
    }
    requireAllDigits(row, text);
    return TypedKeys.key(declared, text, zone);
  }

  private String text(TableRow row) {
    Object tree = inFile.scalar() ? null : JsonTree.of(inFile, row.cells().get(name));
    return tree == null ? InputTable.text(name, row, type()) : JsonTree.format(tree);
  }

  private void requireAllDigits(TableRow row, String text) {
    try {
      Numbers.requireAllDigits(text);
      if (row.cells().get(name) instanceof Float number) {
        Numbers.requireAllDigits(number);
      }
    } catch (BadRecord e) {
      throw invalid(e);
    }
  }

  private FootfallException invalid(BadRecord cause) {
    return new FootfallException(cause.in(name).getMessage() + ".");
  }
}
