package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonMessagesTest {
  private static final String TABLE =
      """
      CREATE TABLE events (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)
      WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv');
      """;
  private static final String VIEW =
      "CREATE VIEW v AS SELECT user_id, AVG(n) AS mean FROM events GROUP BY user_id;";
  private static final String HEADER = "user_id,event_time,n\n";

  @TempDir Path folder;

  @Test
  void checkSendsItsWarningsAndThenTheDefinitions() throws IOException {
    List<JsonNode> messages = run(VIEW, "check");

    assertThat(types(messages)).containsExactly("warning", "definitions");
    assertThat(messages.get(0).get("message").asText()).startsWith(sql() + ":3: AVG of whole");
    assertThat(messages.get(1).get("views"))
        .hasToString(
            """
            [{"name":"v","keys":{"user_id":"STRING"},"features":{"stat:mean":"INT"},"tables":["events"]}]""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SUM(cost) | cost
          SUM(n) AS a b | b AS
          SUM(n) OVER () | SUM
          """)
  void aMistakeHasItsPlaceEvenInAnIndentedStatement(String feature, String at) throws IOException {
    String line = "    " + VIEW.replace("AVG(n)", feature);

    JsonNode error = run(line, "check").get(0);

    assertThat(error.get("kind").asText()).isEqualTo("definitions");
    assertThat(error.get("file").asText()).isEqualTo(sql().toString());
    assertThat(error.get("line").asInt()).isEqualTo(3);
    assertThat(line.substring(error.get("column").asInt() - 1)).startsWith(at);
  }

  @Test
  void computeWritesAFileAndReportsWhatItRejected() throws IOException {
    List<JsonNode> messages = compute("a,2024-01-01T10:00:00Z,4\nb,soon,1\n");

    assertThat(types(messages)).containsExactly("warning", "started", "report", "written");
    assertThat(messages.get(2).get("rejected").asInt()).isEqualTo(1);
    assertThat(messages.get(2).at("/rejected_examples/wrong_type").asText())
        .startsWith("events.csv:3");
    assertThat(folder.resolve("out.csv"))
        .content()
        .isEqualToNormalizingNewlines(
            "user_id,stat:mean,meta:as_of\na,4,2024-01-01T10:00:00.001Z\n");
  }

  @Test
  void allowingAnEmptyInputDoesNotAllowOneThatIsAllRejected() throws IOException {
    List<JsonNode> messages = compute("b,soon,1\n");

    assertThat(types(messages)).endsWith("report", "error");
    assertThat(messages.get(messages.size() - 1).get("kind").asText()).isEqualTo("failed");
    assertThat(folder.resolve("out.csv")).doesNotExist();
  }

  private List<JsonNode> compute(String events) throws IOException {
    Path input = Files.writeString(folder.resolve("events.csv"), HEADER + events);
    String output = "--output=" + folder.resolve("out.csv");
    return run(VIEW, "compute", "--input=" + input, output, "--allow-empty");
  }

  private List<JsonNode> run(String view, String... command) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(List.of("--json", "--sql=" + Files.writeString(sql(), TABLE + view)));
    String out = CommandResult.of(arguments.toArray(String[]::new)).out();
    return new ObjectMapper()
        .readerFor(JsonNode.class).<JsonNode>readValues(out).readAll().stream()
            .filter(message -> !message.get("type").asText().equals("progress"))
            .toList();
  }

  private Path sql() {
    return folder.resolve("features.sql");
  }

  private static List<String> types(List<JsonNode> messages) {
    return messages.stream().map(message -> message.get("type").asText()).toList();
  }
}
