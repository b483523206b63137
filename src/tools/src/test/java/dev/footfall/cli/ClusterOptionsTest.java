package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.local.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ClusterOptionsTest {

  @Test
  void flagsOverrideTheFileAndNothingLocalIsAdded(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("config.yaml"), "a: 1\nb: 2\n");

    ClusterOptions options = parse("--config", file.toString(), "-Db=x=y");

    assertThat(options.connect(Service.values()).asMap()).isEqualTo(Map.of("a", "1", "b", "x=y"));
  }

  @Test
  void aServiceWhoseAddressIsGivenIsNotStarted() {
    ClusterOptions options = parse("-Dkafka.bootstrap.servers=127.0.0.1:9092");

    assertThat(options.connect(Service.KAFKA).asMap())
        .isEqualTo(Map.of("kafka.bootstrap.servers", "127.0.0.1:9092"));
  }

  @Test
  void aMisspeltSettingIsRefusedWithASuggestion() {
    assertThatThrownBy(parse("-Dfootfall.tables.region=4")::settings)
        .hasMessage(
            "There is no setting footfall.tables.region. Did you mean footfall.table.regions?");
  }

  @Test
  void aBadValueIsRefusedBeforeAnythingUsesIt() {
    assertThatThrownBy(parse("-Dfootfall.table.regions=many")::settings)
        .hasMessageContainingAll("footfall.table.regions", "'many'");
  }

  private static ClusterOptions parse(String... arguments) {
    return CommandLine.populateCommand(new Host(), arguments).cluster;
  }

  static final class Host {
    @CommandLine.Mixin ClusterOptions cluster;
  }
}
