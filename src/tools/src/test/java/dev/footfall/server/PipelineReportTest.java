package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.cluster.JobHealth;
import dev.footfall.pipeline.runtime.RunReport;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobStatus;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineReportTest {
  /** A heartbeat is stale before the time 1000, and 0 means that there is none. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          RUNNING,    2000,  300, 7,           , current, 7,    null
          RUNNING,    2000,  300, 0, Kafka down, current, 0,    null
          RUNNING,    2000, 9000, 7,           , stale,   7,    9 s behind. It has a backlog
          RUNNING,    2000, 9000, 0,           , stale,   null, waiting for Kafka or HBase
          RUNNING,    2000, 9000, 7, Kafka down, stale,   null, Kafka down
          RUNNING,     500,  300, 0,           , stale,   null, No recent checkpoint
          RUNNING,       0,  300, 0,           , unknown, 0,    first writes
          RUNNING,    2000,     , 0,           , unknown, null, no figure for the job
          RESTARTING, 2000,  300, 0,           , stale,   null, restarting. Its last failure: disk full
          """)
  void aJobIsCurrentOnlyIfItsClockAndItsHeartbeatAre(
      JobStatus state,
      long heartbeat,
      Long clockLag,
      long lag,
      String kafkaProblem,
      String status,
      String shownLag,
      String cause) {
    JobHealth job =
        new JobHealth(
            state,
            1,
            Instant.EPOCH,
            RunReport.of(Map.of()),
            null,
            lag,
            clockLag,
            null,
            null,
            null,
            null,
            null,
            "disk full");

    JsonNode report =
        new PipelineReport(
                new PipelineReport.Stored("p", "t", heartbeat), Instant.ofEpochMilli(1_000))
            .ofJob(job, () -> Optional.ofNullable(kafkaProblem));

    assertThat(report.get("status").asText()).isEqualTo(status);
    assertThat(report.get("lag_records").asText()).isEqualTo(shownLag);
    assertThat(report.get("cause").asText()).contains(cause);
  }
}
