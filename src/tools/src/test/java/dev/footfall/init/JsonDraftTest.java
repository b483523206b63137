package dev.footfall.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonDraftTest {
  @TempDir Path folder;

  @Test
  void objectsBecomeColumnsAndArraysKeepTheirShape() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            {"messageId": "m1", "customer": {"id": 7, "signupDate": "2020-01-05T08:00:00Z"}, "event": "buy", \
            "sentAt": 1710064800000, "total": "19.90", "items": [{"sku": 1, "from": 2}], "extra": 1}
            {"messageId": "m2", "customer": {"id": 8}, "event": "pv", \
            "sentAt": 1710064801000, "items": [{"from": 0.5}], "extra": {"a": 1}, "tags": []}
            """);

    assertThat(draft.columns())
        .containsExactly(
            "event_id STRING",
            "user_id STRING",
            "customer_signup_date TIMESTAMP_LTZ(3)",
            "event_type STRING",
            "event_time TIMESTAMP_LTZ(3)",
            "total DECIMAL(18, 2)",
            "items ARRAY<ROW<`sku` STRING, `from` DOUBLE>>",
            "extra STRING",
            "tags ARRAY<STRING>");
    assertThat(draft.rows().get(0))
        .isEqualTo("m1|7|2020-01-05T08:00:00Z|buy|2024-03-10T10:00:00Z|19.90|[[1, 2.0]]|1|null");
  }

  @ParameterizedTest
  @CsvSource({
    "message_id, click, 1710064800, false",
    "event_id, delivered, 1710064860, false",
    "message_id, delivered, 1710064800, true"
  })
  void anIdIsTakenOnlyIfItsRepeatsAreCopies(String id, String type, long time, boolean taken)
      throws IOException {
    String row = "{\"user_id\":\"u\",\"event\":\"%s\",\"%s\":\"m%s\",\"timestamp\":%s}\n";
    StringBuilder rows = new StringBuilder(row.formatted(type, id, 0, time));
    for (int i = 0; i < 10; i++) {
      rows.append(row.formatted("delivered", id, i, 1710064800 + i));
    }
    Drafted draft = Drafted.of(folder, rows.toString());

    assertThat(draft.columns().contains("event_id STRING")).isEqualTo(taken);
    assertThat(draft.result().err().contains("different events share")).isEqualTo(!taken);
  }

  @Test
  void showsNoValueAndNoKeyThatIsData() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            {"user": "ann@shop.example", "type": "called Zelda", "ts": 1710064800, "sent": {"bob@shop.example": 2}}
            {"user": "ann@shop.example", "type": "buy", "ts": 1710064800, "4915112345678": true}
            {"user": "ann@shop.example", "type": "buy", "ts": "Zelda's birthday"}
            """);

    assertThat(draft.columns()).contains("sent MAP<STRING, BIGINT>");
    assertThat(draft.result().err()).contains("accepts 2 of 3", "1 as wrong_type");
    assertThat(draft.result().out() + draft.result().err())
        .contains("event_type = 'buy'")
        .doesNotContain("shop.example", "Zelda", "49151", "1710064800");
  }

  @Test
  void aLineBreakInANameEndsNoCommentOrLiteral() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            {"x';\\r\\nSET 'a\\\\' = 'b';\\u2028-- user id": "u", "ts": 1710064800, "rows": [{"a\\nb": 1}]}
            """);

    assertThat(draft.rows()).containsExactly("u|2024-03-10T10:00:00Z|[{\"a\\nb\": 1}]");
    assertThat(draft.result().out()).doesNotContain("\r", "\u2028", "\nSET 'a");
  }

  @Test
  void anIdThatManyEventsShareMakesNoDuplicates() throws IOException {
    Drafted draft =
        Drafted.of(
            folder, "{\"user\": 1, \"event_id\": \"concert\", \"ts\": 1710064800}\n".repeat(3));

    assertThat(draft.columns())
        .contains("source_event_id STRING")
        .doesNotContain("event_id STRING");
  }

  @Test
  void flagsOverruleGuesses() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            {"user_id": "staff", "to": {"shopId": "s"}, "what": 3, "time": 1710064800, "paid": 1710064801}
            """,
            "--user=to.shopId",
            "--type=what",
            "--time=paid");

    assertThat(draft.columns())
        .containsExactly(
            "source_user_id STRING",
            "user_id STRING",
            "event_type STRING",
            "time TIMESTAMP_LTZ(3)",
            "event_time TIMESTAMP_LTZ(3)");
    assertThat(draft.result().out()).doesNotContain("A guess");
  }

  @Test
  void anArrayHoldsTheEventsIfTheRecordIsNoneItself() throws IOException {
    String session =
        """
        {"session": 1, "events": [{"ts": 1710064800025, "type": "clicks"}, {"ts": 1710064809025, "type": "carts"}]}
        """;
    String order = "{\"user\": 1, \"ts\": 1710064800, \"items\": [{\"added_at\": 1710064000}]}\n";

    Drafted draft = Drafted.of(folder, session);
    assertThat(draft.columns())
        .containsExactly("user_id STRING", "event_time TIMESTAMP_LTZ(3)", "event_type STRING");
    assertThat(draft.result().err())
        .contains("accepts 1 of 1", "each element of events is an event");
    assertThat(Drafted.of(folder, order).table().options()).doesNotContainKey("events-in");
    assertThat(Drafted.of(folder, order, "--time=items.added_at").table().options())
        .containsEntry("events-in", "items");
  }

  @Test
  void saysWhatItCannotGuess() throws IOException {
    String record = "{\"sensor\": \"s1\", \"level\": 3}\n";

    assertThat(Drafted.of(folder, record).refusal())
        .contains("--user FIELD", "--time FIELD", "The fields are: sensor, level.");
    assertThat(Drafted.of(folder, record, "--user=senor").refusal())
        .contains("--user: export has no field senor");
    assertThat(Drafted.of(folder, record, "--user=sensor", "--time=level").refusal())
        .contains("Cannot read the values of level as times");
    assertThat(Drafted.of(folder, "").refusal()).contains("holds no records");
  }

  @Test
  void takesTheTypesOfAnAvroFile() throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "Play", "fields": [
                  {"name": "player", "type": "int"},
                  {"name": "started", "type": {"type": "long", "logicalType": "timestamp-micros"}},
                  {"name": "score", "type": ["null", "float"]}]}
                """);
    Path file = folder.resolve("plays.avro");
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer
          .create(schema, file.toFile())
          .append(
              new GenericRecordBuilder(schema)
                  .set("player", 7)
                  .set("started", 1_710_064_800_000_000L)
                  .set("score", null)
                  .build());
    }

    Drafted draft = Drafted.from(file);

    assertThat(draft.columns())
        .containsExactly("user_id BIGINT", "event_time TIMESTAMP_LTZ(3)", "score FLOAT");
    assertThat(draft.rows()).containsExactly("7|2024-03-10T10:00:00Z|null");
  }

  @Test
  void takesTheTypesOfAParquetFile() {
    Drafted draft = Drafted.from(Path.of("../sql/src/test/resources/models/events.parquet"));

    assertThat(draft.columns())
        .contains("event_time TIMESTAMP_LTZ(3)", "price DOUBLE", "tags ARRAY<STRING>");
    assertThat(draft.rows()).hasSize(3).noneMatch("missing_value"::equals);
  }
}
