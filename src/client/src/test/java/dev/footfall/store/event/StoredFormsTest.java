package dev.footfall.store.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.event.Samples;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

class StoredFormsTest {
  @Example
  void keysAreAsDocumented() {
    assertThat(Bytes.toStringBinary(ProfileKeys.row(List.of("1", "a\0"))))
        .isEqualTo("c4ca-1\\x00\\x01a\\x00\\xFF");
    assertThat(
            Bytes.toHex(
                EventKey.row(
                    Samples.buy("1", "2017-12-01T00:00:00Z", 42, 1), SampleStreams.stream(1))))
        .isEqualTo("633463613100017ffffe9ff0a093ff73fffe70000000037fffffffffffffd5");
    assertThat(Bytes.toStringBinary(new IndexKey("buy", LocalDate.of(2017, 12, 1), "1").row()))
        .isEqualTo("cbuy\\x00\\x01201712011");
  }

  @Example
  void aPackedEventIsOneCell() {
    EventRowCodec rows =
        new EventRowCodec(EventSchema.of(Samples.events(ValueType.INT), Settings.DEFAULTS));
    Event event = Samples.buy("1", "2017-12-01T00:00:00Z", 42, 7);

    Put packed = rows.encode(new byte[1], event, true).toPut(0);

    assertThat(rows.encode(new byte[1], event, false).toPut(0).size()).isEqualTo(4);
    assertThat(packed.size()).isEqualTo(1);
    assertThat(
            Bytes.toStringBinary(
                CellUtil.cloneValue(
                    packed.get(Bytes.toBytes("cf_meta"), Bytes.toBytes("source")).get(0))))
        .startsWith("\\x03")
        .endsWith(
            "\\x01\\x01\\x1F\\x02\\x17\\x0A{\"a\":1.50}\\x03buy\\x00\\x00\\x00\\x04\\x00\\x00\\x00\\x07");
  }

  @Example
  void splitsAreEvenInHex() {
    assertThat(Arrays.stream(Salt.splits(4, 3)).map(Bytes::toString))
        .containsExactly("5555", "aaaa");
    assertThat(Salt.splits(1, 300).length).isEqualTo(15);
  }

  @Property(seed = "1")
  void profileKeysReadBack(
      @ForAll @Size(min = 1, max = 3)
          List<@Chars({0, 1, '-', 'ÿ', '海'}) @StringLength(max = 70) String> key) {
    assertThat(ProfileKeys.parse(ProfileKeys.row(key), key.size())).isEqualTo(key);
  }

  @Property(seed = "2")
  void aTimeRangeHoldsExactlyItsEvents(@ForAll long from, @ForAll long to, @ForAll long time) {
    byte[] row =
        EventKey.row(
            new Event("u", "t", time, "id", Map.of(), null, new Position(0, 0), 0),
            SampleStreams.stream(300));
    KeyRange range = EventKey.range("u", from, to);
    assertThat(Bytes.compareTo(range.start(), row) <= 0 && Bytes.compareTo(row, range.stop()) < 0)
        .isEqualTo(from <= time && time < to);
    assertThat(EventKey.parse(row)).isEqualTo(new EventKey("u", time, 300, "id"));
  }

  @Example
  void cellsReadBackAloneAndInsideJson() {
    Samples.SCALARS.forEach(
        (type, value) -> {
          assertReadsBack(type, value);
          assertReadsBack(ValueType.array(type), Arrays.asList(value, null));
          assertReadsBack(
              ValueType.map(type, ValueType.row(List.of("x"), List.of(type))),
              Map.of(value, List.of(value)));
        });
    assertReadsBack(ValueType.INSTANT, Instant.ofEpochSecond(-1, 123_456_789));
  }

  @Example
  void jsonOfAnySizeReadsBack() {
    assertReadsBack(
        ValueType.map(ValueType.STRING, ValueType.STRING),
        Map.of("k".repeat(50_001), "v".repeat(20_000_001)));
  }

  @Example
  void aCellOfAnotherWidthIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CellCodec.decode(ValueType.INT, Bytes.toBytes(1L)));
  }

  @Example
  void aStoredNaNIsReadAndThenPrintedAsNull() {
    ValueType type = ValueType.map(ValueType.STRING, ValueType.DOUBLE);
    Object stored = CellCodec.decode(type, Bytes.toBytes("{\"a\":\"NaN\",\"b\":1.5}"));

    assertThat(ValueJson.format(type, stored)).isEqualTo("{\"a\":null,\"b\":1.5}");
  }

  @Example
  void jsonIsValidAndSafeForATerminal() {
    assertThat(ValueJson.format(ValueType.array(ValueType.DOUBLE), List.of(Double.NaN, -1 / 0.0)))
        .isEqualTo("[null,null]");
    assertThat(ValueJson.format(ValueType.STRING, "\033\233海")).isEqualTo("\"\\u001B\\u009B海\"");
  }

  private static void assertReadsBack(ValueType type, Object value) {
    assertThat(CellCodec.decode(type, CellCodec.encode(type, value))).isEqualTo(value);
  }
}
