package dev.footfall.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.pipeline.runtime.RunMode;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class JobConfigurationTest {
  private static final String BACKEND = "state.backend.type";
  private static final String WRITE_BUFFER = "state.backend.rocksdb.writebuffer.size";

  @Test
  void aQueryGetsRocksDbWithSmallWriteBuffers() {
    assertThat(optionsOfQuery(Map.of()))
        .containsEntry(BACKEND, "rocksdb")
        .containsEntry(WRITE_BUFFER, "8m");
  }

  @Test
  void aQueryKeepsWhatItsSessionHasChosen() {
    Map<String, String> chosen = Map.of(BACKEND, "hashmap", WRITE_BUFFER, "32m");

    assertThat(optionsOfQuery(chosen)).containsAllEntriesOf(chosen);
  }

  @Test
  void onlyTheCurrentNameOfTheBackendOptionTakesAJobOffRocksDb() {
    assertThat(optionsOfJob(Map.of(BACKEND, "hashmap"))).containsEntry(BACKEND, "hashmap");
    assertThat(optionsOfJob(Map.of("state.backend", "filesystem")))
        .containsEntry(BACKEND, "rocksdb");
  }

  private static Map<String, String> optionsOfJob(Map<String, String> cluster) {
    return options(cluster, environment -> JobConfiguration.apply(environment, RunMode.STREAMING));
  }

  private static Map<String, String> optionsOfQuery(Map<String, String> session) {
    return options(session, JobConfiguration::keepStateOnDisk);
  }

  private static Map<String, String> options(
      Map<String, String> given, Consumer<StreamExecutionEnvironment> configure) {
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(Configuration.fromMap(given));
    configure.accept(environment);
    return environment.getConfiguration().toMap();
  }
}
