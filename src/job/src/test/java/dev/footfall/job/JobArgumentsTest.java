package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class JobArgumentsTest {
  @Test
  void theLauncherKeepsItsClusterAndItsFlagsAndSeesNoSecret() {
    JobArguments given =
        JobArguments.parse(
            "--sql",
            "f.sql",
            "-Dparallelism.default=8",
            "-Drest.port=1",
            "-Dexecution.target=remote",
            "-Dstate.backend.type=rocksdb",
            "-Dkafka.ssl.key.password=a=b",
            "-Dzookeeper.ssl.keyStore.password=c");

    Configuration options =
        given.flinkOptions(
            Map.of("parallelism.default", "3", "state.backend.type", "hashmap"),
            Map.of("parallelism.default", "1", "state.backend.type", "hashmap"));

    assertThat(options.toMap()).isEqualTo(Map.of("state.backend.type", "rocksdb"));
    assertThat(given.settings().kafka()).containsEntry("ssl.key.password", "a=b");
  }

  @Test
  void anInvalidArgumentIsNamedWithoutItsValue() {
    assertThatThrownBy(() -> JobArguments.parse("--sql=f.sql", "--password=secret"))
        .hasMessageContaining("--password is unknown")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(JobArguments::parse).hasMessageContaining("--sql");
  }
}
