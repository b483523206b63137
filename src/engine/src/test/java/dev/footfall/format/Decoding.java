package dev.footfall.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;

/** Decodes records with one table, and shows the outcome in a form that is easy to compare. */
public final class Decoding {
  private final EventDecoder decoder;

  public Decoding(EventTable table) {
    decoder = new EventDecoder(table, Settings.DEFAULTS, Decoding.class.getClassLoader());
  }

  public Decoded decode(byte[] value) {
    return decoder.decode(RawRecord.of(value), Long.MAX_VALUE);
  }

  public EventRow row(byte[] value) {
    return row(RawRecord.of(value));
  }

  public EventRow row(RawRecord record) {
    Decoded decoded = decoder.decode(record, Long.MAX_VALUE);
    assertThat(decoded).isInstanceOf(EventRow.class);
    return (EventRow) decoded;
  }

  /** Returns the cells after the user, the type and the time. */
  public List<Object> extras(byte[] value) {
    List<Object> cells = Arrays.asList(row(value).cells());
    return cells.subList(3, cells.size());
  }

  public String rejection(byte[] value) {
    return rejection(RawRecord.of(value));
  }

  public String rejection(RawRecord record) {
    Decoded decoded = decoder.decode(record, Long.MAX_VALUE);
    assertThat(decoded).isInstanceOf(Rejection.class);
    return ((Rejection) decoded).reason().code() + ": " + ((Rejection) decoded).detail();
  }

  public static EventTable.Field column(String name, ValueType type) {
    return new EventTable.Field(name, type, name);
  }
}
