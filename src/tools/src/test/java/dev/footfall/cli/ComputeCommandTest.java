package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComputeCommandTest {
  private static final String DEFINITIONS =
      """
      CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), n STRING)
      WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      CREATE VIEW by_user AS SELECT user_id,
        COUNT(*) FILTER (WHERE event_time >= AGO('1h')) AS recent FROM behavior GROUP BY user_id;
      CREATE VIEW by_type AS SELECT event_type, user_id,
        SUM(CAST(n AS INT)) FILTER (WHERE event_type = 'buy') AS total
      FROM behavior GROUP BY event_type, user_id;
      """;
  private static final String EVENTS =
      """
      user_id,event_type,event_time,n
      a,buy,2024-01-01T10:00:00Z,2
      b,pv,2024-01-01T08:00:00Z,not read for this type
      a,buy,2024-01-01T09:00:00Z,3
      c,buy,2024-01-01T09:30:00Z,many
      ,buy,2024-01-01T11:00:00Z,1
      """;

  @TempDir Path folder;

  @Test
  void theClockEndsJustAfterTheLastAcceptedEvent() throws IOException {
    CommandResult result = compute(EVENTS, "--view=by_user");

    assertThat(result.lines())
        .containsExactlyInAnyOrder(
            "{\"user_id\":\"a\",\"stat:recent\":1,\"meta:as_of\":\"2024-01-01T10:00:00.001Z\"}",
            "{\"user_id\":\"b\",\"stat:recent\":0,\"meta:as_of\":\"2024-01-01T10:00:00.001Z\"}",
            "{\"user_id\":\"c\",\"stat:recent\":1,\"meta:as_of\":\"2024-01-01T10:00:00.001Z\"}");
    assertThat(result.err())
        .contains("Read 5 records: 4 accepted, 0 duplicate, 1 rejected")
        .contains(
            "1 left out of some features, such as events.csv:5: view by_type, stat:total: ", "many")
        .doesNotContain("Warning");
    assertThat(result.status()).isZero();
  }

  @Test
  void eventsAtTheAsOfTimeEnterNoView() throws IOException {
    assertThat(compute(EVENTS, "--view=by_type", "--as-of=2024-01-01T10:00:00Z").lines())
        .hasSize(3)
        .anyMatch(
            row -> row.startsWith("{\"event_type\":\"buy\",\"user_id\":\"a\",\"stat:total\":3,"));
  }

  @Test
  void pointsOutAFilterThatMatchedNoEvent() throws IOException {
    assertThat(compute(EVENTS.replace("buy", "order"), "--view=by_type").err())
        .contains(
            "Warning: no event matched event_type = 'buy', the filter of stat:total."
                + " event_type was 'order' (3), 'pv' (1).");
  }

  @Test
  void readsParquet() throws IOException {
    Path sql =
        Files.writeString(
            folder.resolve("features.sql"),
            """
        CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), price DOUBLE)
        WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
        CREATE VIEW v AS SELECT user_id, SUM(price) AS spent FROM behavior GROUP BY user_id;
        """);

    CommandResult result =
        CommandResult.of(
            "compute",
            "--sql=" + sql,
            "--input=../sql/src/test/resources/models/events.parquet",
            "--as-of=2024-03-10T10:30:00Z");

    assertThat(result.lines())
        .contains(
            "{\"user_id\":\"ann\",\"stat:spent\":2.5,\"meta:as_of\":\"2024-03-10T10:30:00Z\"}");
    assertThat(result.err()).contains("1 rejected as missing_value, such as events.parquet:3");
  }

  @Test
  void aRunThatAcceptsNothingFails() throws IOException {
    CommandResult result =
        compute("user_id,event_type,event_time,n\na,pv,soon,1\n", "--view=by_user");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("wrong_type", "No record was accepted.");
  }

  @Test
  void invalidOptionsAreReportedBeforeTheJobStarts() throws IOException {
    assertThat(compute(EVENTS).err()).contains("Choose a view with --view: by_user, by_type");
    assertThat(compute(EVENTS, "--view=by_user", "--as-of=noon").err()).startsWith("--as-of: ");
  }

  private CommandResult compute(String events, String... options) throws IOException {
    Path sql = Files.writeString(folder.resolve("features.sql"), DEFINITIONS);
    Path input = Files.writeString(folder.resolve("events.csv"), events);
    return CommandResult.of(
        Stream.concat(Stream.of("compute", "--sql=" + sql, "--input=" + input), Stream.of(options))
            .toArray(String[]::new));
  }
}
