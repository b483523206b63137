package dev.footfall.format;

import dev.footfall.event.RawRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a record of a binary format. This is the per-event path. */
final class TreeFormat implements RecordFormat {
  private final TreeCodec codec;
  private final TreeColumns reader;
  private final @Nullable String array;

  TreeFormat(TreeCodec codec, EventTable table, boolean keepUndeclared) {
    this.codec = codec;
    reader =
        new TreeColumns(
            ColumnReader.of(table),
            EventOptions.neverStored(table),
            new TreeValues(table),
            keepUndeclared);
    array = EventOptions.eventArray(table);
  }

  @Override
  public List<Part> split(RawRecord record, byte[] value) {
    if (array == null) {
      return List.of((cells, sent) -> reader.read(codec.read(value), cells, sent));
    }
    return EventArray.split(codec.read(value), array).stream()
        .<Part>map(event -> (cells, sent) -> reader.read(event.get(), cells, sent))
        .toList();
  }

  @Override
  public @Nullable String unset(String path) {
    return codec.unset(path);
  }
}
