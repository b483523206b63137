package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Versions.CODE;
import static dev.footfall.format.Versions.NOW;
import static dev.footfall.format.Versions.bytes;
import static dev.footfall.format.Versions.inKafka;
import static dev.footfall.format.Versions.keyed;
import static dev.footfall.format.Versions.record;
import static dev.footfall.format.Versions.summary;
import static dev.footfall.format.Versions.table;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Envelope;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.Constant;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.schema.Metadata;
import dev.footfall.schema.NamedExpression;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactedTopicTest {
  private static final EventTable PRODUCTS =
      table(Format.JSON, Map.of(), column("brand", ValueType.STRING));
  private static final EventTable PAIRS =
      keyed(
          Format.JSON,
          Map.of(),
          List.of(
              new EventTable.Field("shop", ValueType.STRING, "shopId"),
              column("sku", ValueType.INT)),
          "shop",
          "sku");
  private static final byte[] ROW = bytes("{'id':7,'brand':'acme'}");

  private final Versions products = new Versions(PRODUCTS);

  @Test
  void versionTimeMayBeZeroOrFollowTheStatedPattern() {
    Versions timed =
        new Versions(
            table(
                Format.JSON,
                Map.of(EventTable.TIME_FORMAT, "dd.MM.yyyy HH:mmXXX"),
                column("version_time", ValueType.INSTANT)));

    assertThat(timed.row("{'id':7,'version_time':0}").time()).isZero();
    assertThat(timed.row("{'id':7,'version_time':'01.01.1970 00:01Z'}").time()).isEqualTo(60_000);
    assertThat(timed.rejection("{'id':7,'version_time':'soon'}"))
        .contains("event-time.format")
        .doesNotContain("computed");
  }

  @Test
  void rowHasKafkasTimeUnlessItCameFromAFile() {
    Envelope envelope = new Envelope(null, List.of(), 500, null);
    String inKafka = RawRecord.originAt(new Position(0, 3));

    assertThat(
            List.of(
                RawRecord.of(ROW),
                new RawRecord(ROW, inKafka, null, "0@3"),
                new RawRecord(ROW, "dump.jsonl:1", null),
                new RawRecord(ROW, "dump.jsonl:1", null, "0@3")))
        .extracting(record -> summary(products.row(record.withEnvelope(envelope))))
        .containsExactly(
            "+7 at 500 ARRIVAL", "+7 at 500 ARRIVAL", "+7 at 0 ARRIVAL", "+7 at 0 ARRIVAL");
  }

  @Test
  void declaredVersionTimeIsFinalAndRequired() {
    Versions timed =
        new Versions(table(Format.JSON, Map.of(), column("version_time", ValueType.INSTANT)));

    assertThat(summary(timed.row("{'id':7,'version_time':1700000000}")))
        .isEqualTo("+7 at 1700000000000 FINAL");
    assertThat(timed.rejection("{'id':7}")).contains("version_time is missing");
    assertThat(timed.rejection("{'id':7,'version_time':'2024-03-10T00:05:01Z'}"))
        .startsWith("future_time");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1234",
        "'1234'",
        "{'id':1234}",
        "{'schema':{'type':'int64'},'payload':1234}",
        "{'schema':{'type':'struct'},'payload':{'ID':1234}}",
        "\0\0\0\0\0\0\4\u00d2",
        "\0\0\4\u00d2"
      })
  void tombstoneDeletesTheKeyThatKafkasKeyNames(String key) {
    byte[] raw = key.replace('\'', '"').getBytes(ISO_8859_1);

    assertThat(summary(products.row(inKafka(raw, null, 500)))).isEqualTo("-1234 at 500 ARRIVAL");
  }

  @Test
  void keyOfSeveralColumnsMustBeAnObject() {
    Versions pairs = new Versions(PAIRS);

    assertThat(pairs.row(inKafka(bytes("{'sku':2,'shopId':''}"), null, 5)).user())
        .isEqualTo(pairs.row("{'shopId':'','sku':2}").user());
    assertThat(pairs.rejection(inKafka(bytes("a-2"), null, 5))).contains("with shop and sku");
    assertThat(pairs.rejection(inKafka(bytes("{'sku':2}"), null, 5))).contains("has no shopId");
    assertThat(pairs.rejection(inKafka(null, null, 5))).contains("no Kafka key");
  }

  @Test
  void keyColumnMayBeOnlyInKafkasKey() {
    Versions byKey =
        new Versions(
            keyed(
                Format.JSON,
                Map.of(),
                List.of(
                    new EventTable.Field("sku", ValueType.STRING, Metadata.KEY),
                    column("brand", ValueType.STRING)),
                "sku"));

    assertThat(byKey.row(inKafka(bytes("a"), ROW, 5)).cells()).containsExactly("a", "acme");
    assertThat(summary(byKey.row(inKafka(bytes("a"), null, 5)))).isEqualTo("-a at 5 ARRIVAL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "\"quoted\"", "{\"sku\":1}", "{braces}"})
  void keyThatIsSentNamesItsRow(String sku) {
    EventTable table =
        keyed(Format.JSON, Map.of(), List.of(column("sku", ValueType.STRING)), "sku");
    Versions versions = new Versions(table);
    RawRecord line = RawRecord.of(Trees.json(Map.of("sku", sku)).getBytes(UTF_8));
    RawRecord sent = new VersionEncoder(table, CODE).encode(line, versions.rows(line)).get(0);

    assertThat(versions.row(inKafka(sent.envelope().key(), null, 5)).user()).isEqualTo(sku);
  }

  @Test
  void storedDeletionKeepsItsTimeAndEvaluatesNoComputedColumn() {
    EventTable table =
        new EventTable(
            "orders",
            "t",
            Format.JSON,
            Versions.SHANGHAI,
            PRODUCTS.fields(),
            List.of(new NamedExpression("kind", new Constant("thing"))),
            Map.of(),
            List.of("id"),
            List.of());
    Versions versions = new Versions(table);
    EventDecoder decoder = new EventDecoder(table, Settings.DEFAULTS, CODE);
    Position first = new Position(0, 0);
    Event row = versions.row(inKafka(null, ROW, 900)).toEvent(table, first, NOW);
    Event deletion =
        versions.row(inKafka(bytes("7"), null, 500)).toEvent(table, new Position(0, 1), NOW);
    EventRow again = (EventRow) decoder.decode(deletion.timedAfter(row.order()));

    assertThat(summary(again)).isEqualTo("-7 at 900 FINAL");
    assertThat(again.cells()).containsExactly(7L, null, null);
    assertThat(((EventRow) decoder.decode(row)).cells()).containsExactly(7L, "acme", "thing");
  }
}
