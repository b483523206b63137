package dev.footfall.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.pipeline.runtime.RunMode;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;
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
    assertThat(backendOfJob(Map.of(BACKEND, "hashmap"))).isEqualTo("hashmap");
    assertThat(backendOfJob(Map.of("state.backend", "filesystem"))).isEqualTo("rocksdb");
  }

  private static String backendOfJob(Map<String, String> cluster) {
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(Configuration.fromMap(cluster));
    JobConfiguration.apply(environment, RunMode.STREAMING);
    return environment.getConfiguration().get(StateBackendOptions.STATE_BACKEND);
  }

  private static Map<String, String> optionsOfQuery(Map<String, String> session) {
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(Configuration.fromMap(session));
    JobConfiguration.keepStateOnDisk(environment);
    return environment.getConfiguration().toMap();
  }
}
