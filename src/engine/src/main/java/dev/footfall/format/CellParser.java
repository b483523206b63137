package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.OtherTimes;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.schema.Column;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Reads one column's values from text, as an event table with no options reads a CSV cell. */
public final class CellParser {
  private final ColumnReader column;

  public CellParser(Column column, ZoneId zone) {
    this.column = new ColumnReader(0, column.name(), column.name(), column.type(), scalars(zone));
  }

  static ScalarParser scalars(ZoneId zone) {
    return new ScalarParser(NumberSyntax.FIXED, new OtherTimes(new DefaultTimes(zone), zone), zone);
  }

  /** Returns the value, or throws {@link BadRecord}. An array, a map or a row is JSON. */
  public @Nullable Object parse(String text) {
    return column.type().scalar()
        ? column.scalars().fromText(text, column.type())
        : JsonValues.parse(text.getBytes(UTF_8), column);
  }
}
