package dev.footfall.store.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MirrorSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://cache                   | redis://cache:6379
          rediss://my_cache.local:7000/   | rediss://my_cache.local:7000
          redis://cache/2                 | redis://cache:6379/2
          redis://[::1]:7000              | redis://[::1]:7000
          redis://a:1, b:2                | redis://a:1,b:2
          rediss://a:1,rediss://b:2       | rediss://a:1,b:2
          """)
  void readsAnAddress(String typed, String meant) {
    assertThat(MirrorSettings.URL.parse(typed).orElseThrow()).hasToString(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://:hunter2@cache",
        "redis://cache?password=hunter2",
        "redis://user:hunter2",
        "hunter2:6379",
        "http://hunter2",
        "redis://hunter2:65536",
        "redis://hunter2,",
        "rediss://hunter2,redis://plain",
        "redis://"
      })
  void refusesAnAddressWithoutRepeatingIt(String typed) {
    assertThatThrownBy(() -> MirrorSettings.URL.parse(typed))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("Setting footfall.mirror.url: ")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aMissingSecretOrCaFileIsReportedBeforeAnyConnection(@TempDir Path folder)
      throws IOException {
    String empty = Files.createFile(folder.resolve("empty.pem")).toString();
    String text = Files.writeString(folder.resolve("text.pem"), "not a certificate").toString();
    String missing = folder.resolve("missing").toString();
    for (String file : new String[] {empty, text, missing, folder.toString()}) {
      assertThatThrownBy(() -> open("rediss://127.0.0.1", "ca-file", file))
          .hasMessageContainingAll("footfall.mirror.ca-file", file);
    }
    assertThatThrownBy(() -> open("redis://127.0.0.1", "ca-file", empty))
        .hasMessageContaining("rediss://");
    assertThatThrownBy(() -> open("redis://127.0.0.1", "password", "${file:" + missing + "}"))
        .hasMessageContainingAll("footfall.mirror.password", missing);
  }

  private static void open(String url, String setting, String value) {
    RedisServers.open(
            new Settings(Map.of("footfall.mirror.url", url, "footfall.mirror." + setting, value)))
        .close();
  }
}
