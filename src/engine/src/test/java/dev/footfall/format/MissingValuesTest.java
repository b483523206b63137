package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how the decoder reads what pandas and trackers send for a missing number or user. */
class MissingValuesTest {
  private static final ClassLoader CODE = ClassLoader.getSystemClassLoader();
  private static final Field PRICE = new Field("price", ValueType.DOUBLE, "price");
  private static final Field ITEM = new Field("item", ValueType.STRING, "item");
  private static final Field ID = new Field("event_id", ValueType.STRING, "event_id");
  private static final EventTable ANONYMOUS = json(Map.of("anonymous-events", "true"), ID);

  @Test
  void nanIsNullInAColumnOfAnyType() {
    EventTable table =
        json(
            Map.of(),
            PRICE,
            ITEM,
            new Field("n", ValueType.INT, "n"),
            new Field("paid", ValueType.INSTANT, "paid"),
            new Field("all", ValueType.array(ValueType.DOUBLE), "all"));

    assertThat(
            row(table, "'u','price':NaN,'item':NaN,'n':'nan','paid':'NaT','all':[1.5,NaN]").cells())
        .endsWith(null, null, null, null, Arrays.asList(1.5, null));
  }

  @Test
  void nanInCsvIsNullExceptAsText() {
    EventTable table = Tables.of("t", EventTable.Format.CSV, Map.of(), PRICE, ITEM);

    assertThat(((EventRow) decode(table, "u,pv,1710028740,NaN,Nan")).cells()).endsWith(null, "Nan");
  }

  @Test
  void whatIsKeptAsJsonTextIsStandardJson() {
    EventRow row =
        row(json(Map.of(), ITEM), "'u','item':{'a':NaN},'x':[NaN,'\\'NaN',-Infinity],'NaN':NaN");

    assertThat(row.cells()).endsWith("{\"a\":null}");
    assertThat(row.undeclared()).isEqualTo("{\"x\":[null,\"\\\"NaN\",\"-Infinity\"],\"NaN\":null}");
  }

  @Test
  void anInfiniteNumberIsRejected() {
    assertThat(rejection(json(Map.of(), PRICE), "'u','price':Infinity")).startsWith("price: ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          31.0                    | 31
          3.1e1                   | 31
          -0.0                    | 0
          1.23456789E8            | 123456789
          12345678901234567890123 | 12345678901234567890123
          1.10                    | 1.10
          '31.0'                  | 31.0
          1e999999999             | 1e999999999
          """)
  void aWholeNumberIsTheSameIdHoweverItIsWritten(String written, String id) {
    assertThat(row(json(Map.of(), ITEM), written + ",'item':" + written).cells())
        .startsWith(id)
        .endsWith(id);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.2345678901234568e+18",
        "1.2345678901234568E18",
        "1.51154E+12",
        "9.123456789012344E15",
        "9123456789012344.0"
      })
  void anIdThatAFloatHasRoundedIsRejected(String written) {
    EventTable numbered = json(Map.of(), new Field("item", ValueType.BIGINT, "item"));

    assertThat(rejection(json(Map.of()), written)).contains("user_id: ", "has lost digits");
    assertThat(rejection(numbered, "'u','item':" + written)).contains("item: ", "has lost digits");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "''", "' '", "NaN"})
  void aRecordWithNoUserIsAnEventOnlyIfTheTableExpectsThat(String user) {
    EventRow row = row(ANONYMOUS, user);

    assertThat(row.cells()[0]).isNull();
    assertThat(AnonymousUser.is(row.user())).isTrue();
    assertThat(rejection(json(Map.of()), user)).contains("'anonymous-events' = 'true'");
  }

  @Test
  void anonymousEventsAreSpreadOutButCopiesStayTogether() {
    assertThat(IntStream.range(0, 100).mapToObj(i -> row(ANONYMOUS, "null,'event_id':" + i).user()))
        .doesNotHaveDuplicates();
    assertThat(AnonymousUser.of("e1", 5_000)).isEqualTo(AnonymousUser.of("e1", 9_000));
    assertThat(AnonymousUser.of(null, 5_000)).isEqualTo(AnonymousUser.of(null, 5_999));
  }

  /**
   * The CRC-32 of these digits is the well-known CBF43926, whose low 24 bits are octal 75034446.
   */
  @Test
  void theStandInIsAStoredFormat() {
    assertThat(AnonymousUser.of("123456789", 0)).isEqualTo("\036\034\034\034\f\t\035\037");
  }

  @Test
  void aStoredAnonymousEventStillCountsAfterTheOptionIsRemoved() {
    EventRow accepted = row(ANONYMOUS, "null,'event_id':'e1'");
    StoredDecoder decoder =
        new StoredDecoder(new StoredTable(ANONYMOUS, true, true), json(Map.of()), Set.of(), CODE);

    EventRow reread = decoder.read(accepted.toEvent(ANONYMOUS, new Position(0, 0), 0)).row();

    assertThat(reread.user()).isEqualTo(accepted.user());
  }

  private static EventTable json(Map<String, String> options, Field... more) {
    return Tables.of("t", EventTable.Format.JSON, options, more);
  }

  private static EventRow row(EventTable table, String userAndMore) {
    return (EventRow) decode(table, record(userAndMore));
  }

  private static String rejection(EventTable table, String userAndMore) {
    return ((Rejection) decode(table, record(userAndMore))).detail();
  }

  private static String record(String userAndMore) {
    return ("{'event_type':'pv','event_time':1710028740,'user_id':" + userAndMore + "}")
        .replace('\'', '"');
  }

  private static Decoded decode(EventTable table, String record) {
    return new EventDecoder(table, Settings.DEFAULTS, CODE)
        .decode(RawRecord.of(record.getBytes(UTF_8)), Long.MAX_VALUE);
  }
}
