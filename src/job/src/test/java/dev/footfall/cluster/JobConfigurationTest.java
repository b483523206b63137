package dev.footfall.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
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

  private static Map<String, String> optionsOfQuery(Map<String, String> session) {
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(Configuration.fromMap(session));
    JobConfiguration.keepStateOnDisk(environment);
    return environment.getConfiguration().toMap();
  }
}
