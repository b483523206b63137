package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainingSetCommandTest {
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final long MINUTE = 60_000;

  @TempDir Path folder;

  private record Sent(String user, int id, long time, long arrival, int price) {}

  @Test
  void eachLabelGetsWhatWasKnownStrictlyBeforeIt() throws IOException {
    Random random = new Random(8);
    List<Sent> events = new ArrayList<>();
    for (int i = 0; i < 2_000; i++) {
      long time = START + random.nextInt(300) * MINUTE;
      events.add(
          new Sent(
              "u" + random.nextInt(20),
              random.nextInt(400),
              time,
              time + random.nextInt(-5, 30) * MINUTE,
              random.nextInt(100)));
    }
    List<String> labels =
        Stream.generate(
                () ->
                    "u%d,%s"
                        .formatted(
                            random.nextInt(22),
                            Instant.ofEpochMilli(START + random.nextInt(380) * MINUTE)))
            .limit(600)
            .toList();
    Path input =
        Files.write(
            folder.resolve("events.csv"),
            Stream.concat(
                    Stream.of("user_id,event_id,event_time,seen,price,event_type"),
                    events.stream()
                        .map(
                            it ->
                                "%s,%d,%d,%d,%d,buy"
                                    .formatted(
                                        it.user(), it.id(), it.time(), it.arrival(), it.price())))
                .toList());

    CommandResult result =
        run(
            "event_id STRING, seen TIMESTAMP_LTZ(3),",
            input,
            "User ID,as_of\n" + String.join("\n", labels),
            "--as-known",
            "--arrival=seen");

    Set<String> ids = new HashSet<>();
    List<Sent> firstCopies =
        events.stream().filter(it -> ids.add(it.user() + " " + it.id())).toList();
    assertThat(result.err())
        .contains("%,d duplicate".formatted(events.size() - firstCopies.size()));
    assertThat(Files.readAllLines(folder.resolve("set.csv")).stream().skip(1))
        .containsExactlyElementsOf(
            labels.stream().map(label -> expected(label, firstCopies)).toList());
  }

  private static String expected(String label, List<Sent> events) {
    long asOf = Instant.parse(label.split(",")[1]).toEpochMilli();
    List<Sent> known =
        events.stream()
            .filter(
                it -> label.startsWith(it.user() + ",") && it.time() < asOf && it.arrival() < asOf)
            .toList();
    return label
        + ","
        + known.stream().filter(it -> it.time() >= asOf - 60 * MINUTE).count()
        + ","
        + (known.isEmpty() ? "" : (double) known.stream().mapToInt(Sent::price).sum());
  }

  @Test
  void eventsMayBeParquetAndLabelsKeepTheirColumns() throws IOException {
    CommandResult result =
        run(
            "",
            Path.of("../sql/src/test/resources/models/events.parquet"),
            "note;as_of;user_id;paid\n=A1;2024-03-10 10:30;ann;5\n;2024-03-09;ann;$7\n;2024-03-11;cy;1",
            "--csv-for=spreadsheet");

    assertThat(result.err())
        .contains(
            "1 rejected as missing_value, such as events.parquet:3",
            "2 of them had no earlier event",
            "paid is mostly numbers, but is text because of labels.csv:3");
    assertThat(folder.resolve("set.csv"))
        .hasContent(
            """
        note,as_of,user_id,paid,stat:lately,stat:spent
        '=A1,2024-03-10T10:30:00Z,ann,5,1,2.5
        ,2024-03-09T00:00:00Z,ann,$7,0,
        ,2024-03-11T00:00:00Z,cy,1,0,
        """);
  }

  @Test
  void aKeyThatLooksLikeAFormulaIsNeverChangedUnasked() throws IOException {
    Path events =
        Files.writeString(
            folder.resolve("events.csv"),
            "user_id,event_type,event_time,price\n+4915112345678,buy,2024-03-01,2\n");
    String labels = "user_id,as_of\n+4915112345678,2024-03-02";

    CommandResult unstated = run("", events, labels);
    assertThat(unstated.status()).isEqualTo(1);
    assertThat(unstated.err())
        .contains("user_id has the text '+4915112345678'", "--csv-for program");
    assertThat(folder).isDirectoryNotContaining("glob:**set.csv*");

    assertThat(run("", events, labels, "--csv-for=program").status()).isZero();
    assertThat(Files.readAllLines(folder.resolve("set.csv")))
        .endsWith("+4915112345678,2024-03-02T00:00:00Z,0,2.0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      user_id,when/ann,2024-01-01          | has no column as_of. It has: user_id, when
      user_id,as_of/ann,2024-01-01/bob,soon | labels.csv:3: as_of:
      user_id,as_of/,2024-01-01            | labels.csv:2: user_id is empty
      user_id,as_of/ann                    | holds no rows that can be read
      """)
  void aBadLabelFailsTheCommandAndLeavesNoOutput(String labels, String cause) throws IOException {
    CommandResult result =
        run(
            "",
            Path.of("../sql/src/test/resources/models/events.parquet"),
            labels.replace('/', '\n'));

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains(cause);
    assertThat(folder).isDirectoryNotContaining("glob:**set.csv*");
  }

  @Test
  void aKeyThatPandasWroteAsAFloatFindsItsEventsInEitherSpelling() throws IOException {
    Path input =
        Files.writeString(
            folder.resolve("events.csv"),
            """
            user_id,event_type,event_time,price
            41.0,buy,2024-03-01,1.5
            42,buy,2024-03-01,2.5
            """);

    CommandResult result =
        run(
            "",
            input,
            """
            user_id,as_of,note
            41.0,2024-03-02,"10\\" tablet"
            41.0,2024-02-02,a
            42.0,2024-03-02,b
            43.0,2024-03-02,c
            """,
            "--csv-option=csv.escape-character=\\");

    assertThat(result.err()).contains("4 rows", "2 of them had no earlier event");
    assertThat(folder.resolve("set.csv"))
        .hasContent(
            """
            user_id,as_of,note,stat:lately,stat:spent
            41.0,2024-03-02T00:00:00Z,"10"" tablet",0,1.5
            41.0,2024-02-02T00:00:00Z,a,0,
            42,2024-03-02T00:00:00Z,b,0,2.5
            43,2024-03-02T00:00:00Z,c,0,
            """);
  }

  private CommandResult run(String columns, Path input, String labels, String... options)
      throws IOException {
    Path sql =
        Files.writeString(
            folder.resolve("f.sql"),
            """
        CREATE TABLE behavior (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), %s price DOUBLE)
        WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
        CREATE VIEW v AS SELECT user_id, COUNT(*) FILTER (WHERE event_time >= AGO('1h')) AS lately, SUM(price) AS spent
        FROM behavior GROUP BY user_id;"""
                .formatted(columns));
    return CommandResult.of(
        Stream.concat(
                Stream.of(
                    "training-set",
                    "--sql=" + sql,
                    "--input=" + input,
                    "--labels=" + Files.writeString(folder.resolve("labels.csv"), labels),
                    "--output=" + folder.resolve("set.csv")),
                Stream.of(options))
            .toArray(String[]::new));
  }
}
