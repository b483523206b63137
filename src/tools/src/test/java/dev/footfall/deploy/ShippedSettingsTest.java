package dev.footfall.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.job.ConfigFile;
import dev.footfall.job.KnownSettings;
import dev.footfall.local.Installation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.security.JaasContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Checks the keys of the settings files in deploy/, because Kafka and Flink would silently ignore a
 * misspelt key.
 */
class ShippedSettingsTest {
  private static final List<String> FILES = List.of("production.yaml", "compose/footfall.yaml");

  @ParameterizedTest
  @FieldSource("FILES")
  void footfallAndKafkaKnowTheirKeys(String file) {
    Settings settings = read(file);

    assertThatNoException().isThrownBy(() -> KnownSettings.check(settings));
    assertThat(settings.kafka().stringPropertyNames())
        .isNotEmpty()
        .isSubsetOf(AdminClientConfig.configNames());
  }

  @ParameterizedTest
  @FieldSource("FILES")
  void flinkGetsOnlyOptionsThatItKnowsAndCanParse(String file) {
    Configuration options = JobConfiguration.flinkOptions(read(file));

    Stream<String> understood =
        Stream.of(CoreOptions.class, RestOptions.class, CheckpointingOptions.class)
            .flatMap(type -> ConfigUtils.getAllConfigOptions(type).stream())
            .filter(option -> options.getOptional(option).isPresent())
            .map(ConfigOption::key);

    assertThat(options.keySet()).isNotEmpty().isSubsetOf(understood.toList());
  }

  @Test
  void kafkaReadsTheProductionLogin() {
    Map<String, ?> parsed = new AdminClientConfig(read("production.yaml").kafka()).values();

    assertThat(JaasContext.loadClientContext(parsed).configurationEntries())
        .singleElement()
        .satisfies(login -> assertThat(login.getOptions().get("password")).isEqualTo("change me"));
  }

  private static Settings read(String file) {
    return ConfigFile.read(Installation.find().root().resolve("deploy").resolve(file));
  }
}
