package dev.footfall.batch;

import dev.footfall.event.EventRow;
import dev.footfall.event.SentValue;
import dev.footfall.pipeline.runtime.EvaluatedEventCodec;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries a table's rows through a sort, without the cells of their joins.
 *
 * @param originals whether to keep the original texts and the undeclared fields
 */
record RowCodec(List<ValueType> types, int fields, int width, boolean originals)
    implements Codec<EventRow> {

  static RowCodec of(EventTable table, boolean originals) {
    List<ValueType> types = table.columns().stream().map(Column::type).toList();
    return new RowCodec(types, table.fields().size(), table.width(), originals);
  }

  @Override
  public void write(EventRow row, ByteWriter out) {
    for (int i = 0; i < types.size(); i++) {
      ValueCodec.writeNullable(types.get(i), row.cells()[i], out);
    }
    for (int i = 0; originals && i < fields; i++) {
      SentValue sent = row.sent()[i];
      Texts.writeNullable(sent == null ? null : sent.text(), out);
      if (sent != null) {
        out.write(sent.json() ? 1 : 0);
      }
    }
    Texts.write(row.user(), out);
    Texts.write(row.type(), out);
    Texts.writeNullable(row.id(), out.writeOrdered(row.time()));
    Texts.writeNullable(originals ? row.undeclared() : null, out);
    EvaluatedEventCodec.writeVersion(row.version(), out);
  }

  @Override
  public EventRow read(ByteReader in) {
    @Nullable Object[] cells = new Object[width];
    for (int i = 0; i < types.size(); i++) {
      cells[i] = ValueCodec.readNullable(types.get(i), in);
    }
    @Nullable SentValue[] sent = new SentValue[fields];
    for (int i = 0; originals && i < fields; i++) {
      String text = Texts.readNullable(in);
      sent[i] = text == null ? null : new SentValue(text, in.read() == 1);
    }
    return new EventRow(
        cells,
        sent,
        Texts.read(in),
        Texts.read(in),
        in.readOrdered(),
        Texts.readNullable(in),
        Texts.readNullable(in),
        EvaluatedEventCodec.readVersion(in));
  }
}
