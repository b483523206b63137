package dev.footfall.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.event.Tables;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MissingFieldsTest {
  private static final String EVENT =
      "{\"user_id\":\"u\",\"event_type\":\"pv\",\"event_time\":1710028740%s}\n";

  @TempDir Path folder;

  @Test
  void oneRecordWithTheFieldIsEnough() throws IOException {
    assertThat(check("p.price", "", ",\"broken", ",\"P\":{\"Price\":null}")).isEmpty();
    assertThat(check("p.price", ",\"p.price\":1")).isEmpty();
  }

  @Test
  void warnsOfAnAbsentFieldWithTheNearest() throws IOException {
    assertThat(check("p.prise", ",\"ip\":1,\"p\":{\"size\":1,\"price\":2}"))
        .singleElement()
        .asString()
        .contains("field p.prise", "column x is always NULL", "'fields.x' = 'p.price'");
    assertThat(check("price", ",\"place\":1,\"properties\":{\"price\":2}"))
        .singleElement()
        .asString()
        .contains("'fields.x' = 'properties.price'");
    assertThat(check("price", "")).singleElement().asString().endsWith("is always NULL.");
    assertThat(check("id", ",\"_id\":1")).hasSize(1);
  }

  @Test
  void refusesTheSameNameInAnotherStyle() {
    assertThatThrownBy(() -> check("product_id", ",\"productId\":1"))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining("'fields.x' = 'productId'");
  }

  private List<String> check(String source, String... extras) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("e.jsonl"), Stream.of(extras).map(EVENT::formatted).collect(joining()));
    return RecordFiles.check(
        Location.of(file),
        Tables.of(
            "t",
            EventTable.Format.JSON,
            Map.of(),
            new EventTable.Field("x", ValueType.STRING, source)));
  }
}
