package dev.footfall.pipeline.intake;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.feature.EventTable;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.window.Contribution;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An {@link Admitted} on the network. This is the per-event path. */
public record AdmittedCodec(List<EventTable.Field> fields) implements Codec<Admitted> {
  private static final int ABSENT = 0;
  private static final int PRESENT = 1;
  private static final int KEYED_BY_USER = 2;
  private static final int RESENT = 3;

  @Override
  public void write(Admitted record, ByteWriter out) {
    Texts.write(record.user(), out);
    Texts.writeNullable(record.id(), out);
    out.writeOrdered(record.waitingSince());
    Event event = record.event();
    if (event == null) {
      out.write(ABSENT);
    } else if (event.firstOffset() == event.position().offset()) {
      writeEvent(event, out.write(PRESENT));
    } else {
      writeEvent(event, out.write(RESENT));
      out.writeUnsigned(event.firstOffset());
    }
    out.writeUnsigned(record.contributions().length);
    for (Contribution contribution : record.contributions()) {
      writeContribution(contribution, record.user(), out);
    }
  }

  @Override
  public Admitted read(ByteReader in) {
    String user = Texts.read(in);
    String id = Texts.readNullable(in);
    long waitingSince = in.readOrdered();
    Event event =
        switch (in.read()) {
          case ABSENT -> null;
          case RESENT -> readEvent(user, id, in).firstAt(in.readUnsigned());
          default -> readEvent(user, id, in);
        };
    @Nullable Contribution[] contributions = new Contribution[in.readCount()];
    for (int i = 0; i < contributions.length; i++) {
      int form = in.read();
      if (form != ABSENT) {
        String key = form == KEYED_BY_USER ? user : Texts.read(in);
        contributions[i] = Contribution.read(key, in);
      }
    }
    return new Admitted(user, id, waitingSince, event, contributions);
  }

  private static void writeContribution(
      @Nullable Contribution contribution, String user, ByteWriter out) {
    if (contribution == null) {
      out.write(ABSENT);
      return;
    }
    if (contribution.key().equals(user)) {
      out.write(KEYED_BY_USER);
    } else {
      Texts.write(contribution.key(), out.write(PRESENT));
    }
    contribution.write(out);
  }

  private void writeEvent(Event event, ByteWriter out) {
    Texts.write(event.type(), out);
    out.writeOrdered(event.time()).writeOrdered(event.arrival());
    out.writeUnsigned(event.position().partition()).writeUnsigned(event.position().offset());
    Texts.writeNullable(event.undeclared(), out);
    for (EventTable.Field field : fields) {
      ValueCodec.writeNullable(field.type(), event.values().get(field.name()), out);
    }
  }

  private Event readEvent(String user, @Nullable String id, ByteReader in) {
    String type = Texts.read(in);
    long time = in.readOrdered();
    long arrival = in.readOrdered();
    Position position = new Position(in.readCount(), in.readUnsigned());
    String undeclared = Texts.readNullable(in);
    Map<String, Object> values = new LinkedHashMap<>();
    for (EventTable.Field field : fields) {
      Object value = ValueCodec.readNullable(field.type(), in);
      if (value != null) {
        values.put(field.name(), value);
      }
    }
    return new Event(user, type, time, id, values, undeclared, position, arrival);
  }
}
