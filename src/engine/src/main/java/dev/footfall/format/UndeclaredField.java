package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one column from a stored event's undeclared fields. An instance is for one thread. */
final class UndeclaredField {
  private final EventTable.Field field;
  private final @Nullable JsonFormat plain;
  private final TreeColumns changed;

  UndeclaredField(EventTable.Field field, EventTable table) {
    this.field = field;
    EventTable alone = table.with(table.format(), List.of(field), table.options());
    plain = table.format().changeLog() ? null : new JsonFormat(alone, false);
    changed = new TreeColumns(ColumnReader.of(alone), List.of(), new TreeValues(alone), false);
  }

  /** Throws {@link BadRecord} if the column cannot hold the value, or if that is not known. */
  @Nullable Object read(String undeclared) {
    byte[] json = undeclared.getBytes(UTF_8);
    @Nullable Object[] cell = new Object[1];
    if (plain != null) {
      plain.read(json, cell, new SentValue[1]);
      return cell[0];
    }
    Map<String, @Nullable Object> row = JsonSyntax.object(json);
    row.forEach(
        (name, value) -> {
          if (UnchangedValues.is(value) && UnchangedValues.reads(field.source(), name)) {
            throw new BadRecord(
                    Reason.MISSING_VALUE,
                    "the change log left out this large value, because it had not changed; take a new snapshot")
                .in(field.name());
          }
        });
    changed.read(row, cell, new SentValue[1]);
    return cell[0];
  }
}
