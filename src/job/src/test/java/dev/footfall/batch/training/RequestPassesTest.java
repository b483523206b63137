package dev.footfall.batch.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.batch.SortRecord;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.feature.Definitions;
import dev.footfall.sql.DefinitionCompiler;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;

/** Tests what a job for a request view needs, without running it. */
class RequestPassesTest {
  private static final Definitions DEFINITIONS =
      DefinitionCompiler.compile(
          """
          CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3), friend STRING)
          WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
          CREATE VIEW people AS
          SELECT user_id, MAX(friend) FILTER (WHERE event_time >= AGO('1d')) AS friend,
            COUNT(*) FILTER (WHERE event_time >= AGO('30d')) AS unread
          FROM e GROUP BY user_id;
          CREATE TABLE asked (someone STRING, other STRING) WITH ('connector' = 'footfall-request');
          CREATE VIEW circle AS SELECT b.friend AS near, d.friend AS far FROM asked AS r
          LEFT JOIN people AS a ON a.user_id = r.someone
          LEFT JOIN people AS b ON b.user_id = r.other
          LEFT JOIN people AS c ON c.user_id = a.friend
          LEFT JOIN people AS d ON d.user_id = c.friend;
          """,
          "f.sql",
          RequestPassesTest.class.getClassLoader());
  private static final TrainingView VIEW =
      TrainingView.of(DEFINITIONS, DEFINITIONS.requestView("circle").orElseThrow());

  /** Each output of a task reserves network memory, of which a slot may have room for only one. */
  @Test
  void noTaskHasSeveralOutputsHoweverManyJoinsThereAre() {
    StreamExecutionEnvironment environment =
        JobConfiguration.batch(StreamExecutionEnvironment.createLocalEnvironment(4));

    new RequestPasses(VIEW)
        .over(records(environment), records(environment))
        .sinkTo(new DiscardingSink<>());

    assertThat(environment.getStreamGraph().getJobGraph().getVertices())
        .allSatisfy(task -> assertThat(task.getProducedDataSets()).hasSizeLessThan(2));
  }

  @Test
  void coverageIsJudgedOnlyForTheFeaturesThatAreRead() {
    long first = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
    long day = 86_400_000;
    LabelCoverage coverage = new LabelCoverage(VIEW, new long[] {first + day / 2, first + 2 * day});

    assertThat(coverage.startingBefore(first)).isEqualTo(1);
    assertThat(coverage.problems(Long.MAX_VALUE, column -> first + day))
        .singleElement()
        .asString()
        .startsWith("For 1 labels, stat:friend of people reaches back");
  }

  private static DataStream<SortRecord> records(StreamExecutionEnvironment environment) {
    return environment
        .fromSequence(0, 0)
        .map(number -> new SortRecord("", number, new byte[0]), SortRecord.TYPE);
  }
}
