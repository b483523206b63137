package dev.footfall.batch.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.text.CsvOptions;
import dev.footfall.feature.Definitions;
import dev.footfall.file.CsvUse;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelsTest {
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          """
          CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
          WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          CREATE VIEW v AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;
          """,
          "f.sql",
          LabelsTest.class.getClassLoader());

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          123456789.1700000001 5.5                     | "123456789.1700000001" "5.5"
          1.9 1.10                                     | "1.9" "1.10"
          9007199254740993 0.5                         | "9007199254740993" "0.5"
          19.90 5.25                                   | 19.9 5.25
          0.30000000000000004 1.000000000000000056e-01 | 0.30000000000000004 0.1
          007 8                                        | "007" "8"
          1 NaN                                        | 1 null
          """)
  void aCsvColumnIsNumericOnlyIfThatLosesNothing(String cells, String json) throws IOException {
    String labels = "user_id,as_of,x\nu,2024-03-10," + cells.replace(" ", "\nu,2024-03-10,");

    assertThat(lastCells(labels, "jsonl", "\"x\":"))
        .containsExactly(json.replace(" ", "} ").concat("}").split(" "));
    assertThat(lastCells(labels, "csv", "Z,")).containsExactly(cells.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"123456789.1700000001", "1.10", "[1,{\"a\":\"é\"}]", "true", "\"8\"", "1e-7"})
  void aJsonValueComesOutAsItWentIn(String value) throws IOException {
    String label = "{\"user_id\":\"u\",\"as_of\":\"2024-03-10\",\"x\":%s}\n";

    assertThat(
            lastCells(
                label.formatted(value) + label.formatted("\"s\"") + label.formatted("NaN"),
                "jsonl",
                "\"x\":"))
        .containsExactly(value + "}", "\"s\"}", "null}");
  }

  @Test
  void aKeyIsReadAsEventsReadIt() throws IOException {
    String label = "{\"user_id\":%s,\"as_of\":1.7100288E12}\n";

    assertThat(
            keys(label.formatted("31.0") + label.formatted("\"31.0\"") + label.formatted("1.10")))
        .containsExactly("[[31]]", "[[31.0]]", "[[1.10]]");
    assertThat(keys("user_id,as_of\n2.0,2024-03-10\n2.1,2024-03-10"))
        .containsExactly("[[2.0]]", "[[2.1]]");
    assertThat(keys("user_id,as_of\n2.0,2024-03-10\n3,2024-03-10"))
        .containsExactly("[[2.0], [2]]", "[[3], [3]]");
    assertThatThrownBy(() -> keys(label.formatted("1.2345678901234568e+18")))
        .hasMessageContaining("lost digits");
    assertThatThrownBy(() -> keys(label.formatted("NaN"))).hasMessageContaining("user_id is empty");
  }

  private Labels open(String text) throws IOException {
    return new Labels(
        Location.of(Files.writeString(folder.resolve("labels"), text)),
        CsvOptions.DEFAULTS,
        TrainingView.of(DEFINITIONS, DEFINITIONS.views().get(0)));
  }

  private List<String> keys(String text) throws IOException {
    List<String> keys = new ArrayList<>();
    open(text).forEach(label -> keys.add(Arrays.deepToString(label.requests().toArray())));
    return keys;
  }

  /** Copies the labels to a file, and returns what follows the marker on each of its lines. */
  private List<String> lastCells(String text, String extension, String marker) throws IOException {
    Labels labels = open(text);
    Path file = folder.resolve("out." + extension);
    OutputTable.Kind kind = OutputTable.Kind.of(Location.of(file));
    try (OutputTable table =
        new OutputTable(Location.of(file), labels.columns(kind), CsvUse.UNSTATED)) {
      labels.forEach(
          label ->
              table.write(
                  labels.columns(kind).stream()
                      .map(column -> labels.value(label, 0, column, kind))
                      .toArray()));
      table.commit();
    }
    return Files.readAllLines(file).stream()
        .filter(line -> line.contains(marker))
        .map(line -> line.substring(line.indexOf(marker) + marker.length()))
        .toList();
  }
}
