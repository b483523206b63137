package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
  @TempDir Path folder;

  @Test
  void readsDottedAndNestedKeysAndKeepsValuesAsTyped() throws IOException {
    String yaml =
        """
        rest.port: 8081  # the default
        kafka:
          bootstrap.servers: [a:9092, b:9092]
          ssl:
            key.password: 0123
        pipeline.jars:
          - one.jar
          - two.jar
        """;

    assertThat(read(yaml))
        .isEqualTo(
            Map.of(
                "rest.port", "8081",
                "kafka.bootstrap.servers", "a:9092,b:9092",
                "kafka.ssl.key.password", "0123",
                "pipeline.jars", "one.jar;two.jar"));
  }

  @Test
  void readsFilesAsWindowsSavesThem() throws IOException {
    Path wide = Files.writeString(folder.resolve("wide.yaml"), "a: é\r\n", UTF_16);

    assertThat(read("\uFEFFa: é\r\n")).isEqualTo(Map.of("a", "é"));
    assertThat(ConfigFile.read(wide).asMap()).isEqualTo(Map.of("a", "é"));
  }

  @Test
  void commentsAloneSetNothing() throws IOException {
    assertThat(read("# nothing yet\n")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          password=secret                  | line 1: write each setting as
          a.b: secret\\na:\\n  b: secret   | line 3: a.b is set twice
          a: 1\\nb: secret: 2              | line 2: not valid YAML
          a: [[secret]]                    | line 1: expected plain text
          a: &loop {b: *loop}              | nested more than 20 deep
          """)
  void namesTheLineOfAnErrorWithoutQuotingValues(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml.translateEscapes()))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void namesAMissingFile() {
    assertThatThrownBy(() -> ConfigFile.read(folder.resolve("absent.yaml")))
        .hasMessageEndingWith("absent.yaml does not exist.");
  }

  private Map<String, String> read(String yaml) throws IOException {
    return ConfigFile.read(Files.writeString(folder.resolve("config.yaml"), yaml)).asMap();
  }
}
