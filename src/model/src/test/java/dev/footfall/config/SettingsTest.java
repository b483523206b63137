package dev.footfall.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String SECRET = " p$1\\ä${env:PATH} ";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s", "%s\n", "%s\r\n", "%s\n\n", "\uFEFF%s\r\n"})
  void aFileGivesItsSecretHoweverItWasSaved(String saved) throws Exception {
    Path file = Files.writeString(folder.resolve("my secret"), saved.formatted(SECRET));
    assertThat(withPassword("<${file:" + file + "}>").kafka())
        .containsEntry("password", "<" + SECRET + ">");
  }

  @Test
  void aSecretIsReadEachTimeAndNeverKept() throws Exception {
    Path file = Files.writeString(folder.resolve("secret"), "first");
    Settings settings = withPassword("${file:" + file + "}");
    assertThat(settings.kafka()).containsEntry("password", "first");
    Files.writeString(file, "second");
    assertThat(settings.kafka()).containsEntry("password", "second");
    assertThat(settings.asMap()).containsEntry("kafka.password", "${file:" + file + "}");
  }

  @Test
  void aVariableGivesItsValue() {
    assertThat(withPassword("${env:PATH}").kafka())
        .containsEntry("password", System.getenv("PATH"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"env:FOOTFALL_NOT_SET", "file:/no/such/secret"})
  void aMissingSecretIsNamedWithItsSetting(String reference) {
    assertThatThrownBy(withPassword("rest of it ${" + reference + "}")::kafka)
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll("kafka.password", reference.split(":")[1])
        .hasMessageNotContaining("rest of it");
  }

  @Test
  void kafkasOwnProvidersGetTheirReferencesUnchanged() {
    Settings settings =
        withPassword("${file:/etc/kafka.properties:password}")
            .with(Map.of("kafka.config.providers", "file"));
    assertThat(settings.kafka())
        .containsEntry("password", "${file:/etc/kafka.properties:password}");
  }

  private static Settings withPassword(String value) {
    return new Settings(Map.of("kafka.password", value));
  }
}
