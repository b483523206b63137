package dev.footfall.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistrySamplerTest {
  private static final String ORDER =
      """
      {"type": "record", "name": "Order", "fields": [
        {"name": "buyer", "type": ["null", {"type": "record", "name": "B", "fields": [{"name": "id", "type": "long"}]}]},
        {"name": "action", "type": {"type": "enum", "name": "A", "symbols": ["buy", "refund"]}},
        {"name": "placed", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 3}}]}
      """;

  @TempDir Path folder;

  @Test
  void aSchemaAloneGivesAFileThatNamesItsSecretByReference() throws IOException {
    String login = "${file:" + Files.writeString(folder.resolve("login"), "ann:sesame\n") + "}";
    try (StandInRegistry registry = new StandInRegistry()) {
      registry.register(
          "orders-value", "{\"type\": \"record\", \"name\": \"Old\", \"fields\": []}");
      registry.register("orders-value", ORDER);
      registry.requireAuthorization(
          "Basic " + Base64.getEncoder().encodeToString("ann:sesame".getBytes(UTF_8)));

      Drafted draft = init(registry, "--registry-option=basic-auth.user-info=" + login);

      assertThat(draft.columns())
          .containsExactly(
              "user_id BIGINT",
              "action STRING",
              "event_time TIMESTAMP_LTZ(3)",
              "total DECIMAL(9, 3)");
      assertThat(draft.result().out() + draft.result().err())
          .contains("'format' = 'avro-confluent'", login, "No record was seen")
          .doesNotContain("sesame");
    }
  }

  @Test
  void aSecretThatIsWrittenOutIsNeitherSentNorShown() throws IOException {
    try (StandInRegistry registry = new StandInRegistry()) {
      assertThat(init(registry, "--registry-option=basic-auth.user-info=ann:sesame").refusal())
          .contains("${env:NAME}")
          .doesNotContain("sesame");
      assertThat(registry.requests()).isZero();
    }
  }

  @Test
  void aSchemaMayHaveItsEventsInAnArray() throws IOException {
    try (StandInRegistry registry = new StandInRegistry()) {
      registry.register(
          "orders-value",
          """
          {"type": "record", "name": "Batch", "fields": [{"name": "all", "type": {"type": "array", "items": %s}}]}
          """
              .formatted(ORDER));

      Drafted draft = init(registry);

      assertThat(draft.table().options()).containsEntry("events-in", "all");
      assertThat(draft.columns()).contains("user_id BIGINT", "all_total DECIMAL(9, 3)");
    }
  }

  @Test
  void aMissingSubjectIsNamed() throws IOException {
    try (StandInRegistry registry = new StandInRegistry()) {
      assertThat(init(registry).refusal()).contains("no subject orders-value", "subject=NAME");
    }
  }

  @Test
  void recordsImproveTheGuesses() throws IOException {
    try (StandInRegistry registry = new StandInRegistry()) {
      registry.register("orders-value", ORDER);
      // Schema 1; the buyer 7, or none; buy; 2^40 milliseconds, which is in 2004; the total 0.005.
      List<RawRecord> records =
          Stream.of("020e", "00")
              .map(buyer -> "0000000001" + buyer + "00" + "808080808040" + "0205")
              .map(hex -> RawRecord.of(HexFormat.of().parseHex(hex)))
              .toList();

      Sample sample = new RegistrySampler("orders", registry.url(), Map.of()).with(records);
      Draft draft = Draft.of(sample, "orders", new Hints(null, null, null, null, null));

      assertThat(draft.sql()).contains("'anonymous-events' = 'true'", "event_type = 'buy'");
      assertThat(Trial.of(draft, sample, Settings.DEFAULTS).summary()).contains("accepts 2 of 2");
      assertThatThrownBy(() -> TopicSampler.of("orders", records, CsvOptions.DEFAULTS, List.of()))
          .hasMessageContaining("Add --registry");
    }
  }

  /** The settings name no Kafka, so that a local stack that is running is not asked. */
  private Drafted init(StandInRegistry registry, String... flags) throws IOException {
    Path config = Files.writeString(folder.resolve("config.yaml"), "footfall.namespace: shop\n");
    List<String> line = new ArrayList<>(List.of("init", "--topic=orders", "--output=-"));
    line.addAll(List.of("--config=" + config, "--registry=" + registry.url()));
    line.addAll(List.of(flags));
    return new Drafted(folder, CommandResult.of(line.toArray(String[]::new)));
  }
}
