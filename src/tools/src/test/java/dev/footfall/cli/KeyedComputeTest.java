package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedComputeTest {
  private static final String DEFINITIONS =
      """
      CREATE TABLE items (id INT, shop STRING, price INT, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = 'items', 'format' = 'debezium-json');
      CREATE VIEW shops AS SELECT shop, SUM(price) AS total FROM items GROUP BY shop;
      """;

  @TempDir Path folder;

  @Test
  void changeAfterTheAsOfTimeStillDatesTheChangesThatFollowIt() throws IOException {
    // Item 2 is made at 20 s, before a second snapshot. Item 3's update waits for its insertion.
    String log =
        """
        {"op":"r","after":{"id":1,"shop":"a","price":1},"source":{"ts_ms":5000,"lsn":5}}
        {"op":"c","after":{"id":2,"shop":"a","price":10},"source":{"ts_ms":20000,"lsn":9}}
        {"op":"r","after":{"id":1,"shop":"a","price":2},"source":{"ts_ms":30000,"lsn":15}}
        {"op":"r","after":{"id":2,"shop":"a","price":20},"source":{"ts_ms":30000,"lsn":15}}
        {"op":"c","after":{"id":3,"shop":"a","price":100},"source":{"ts_ms":11000,"file":"b.1","pos":1}}
        {"op":"u","after":{"id":3,"shop":"a","price":200},"source":{"ts_ms":9000,"file":"b.1","pos":2}}
        """;

    CommandResult result = compute(DEFINITIONS, log);

    assertThat(result.out()).as(result.err()).contains("\"stat:total\":1,");
  }

  @Test
  void dumpThatIsReadAfterALogUndoesNoChange() throws IOException {
    String records =
        """
        {"type":"DELETE","data":[{"id":"1"}],"es":5000}
        {"type":"UPDATE","data":[{"id":"2","shop":"a","price":"20"}],"es":5000}
        {"id":1,"shop":"a","price":1}
        {"id":2,"shop":"a","price":10}
        {"id":3,"shop":"a","price":100}
        {"id":3,"shop":"a","price":200}
        """;

    assertThat(compute(DEFINITIONS.replace("debezium-json", "canal-json"), records).out())
        .contains("\"stat:total\":220,");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          json          | {"op":"c","after":{"id":1}}         | debezium-json
          canal-json    | {"op":"c","after":{"id":1}}         | debezium-json
          debezium-json | {"type":"INSERT","data":[{"id":1}]} | canal-json
          """)
  void changeLogInAnotherFormatIsNamed(String declared, String record, String actual)
      throws IOException {
    assertThat(compute(DEFINITIONS.replace("debezium-json", declared), record).err())
        .contains("give the table items 'format' = '" + actual + "'")
        .doesNotContain("'fields.id'");
  }

  private CommandResult compute(String definitions, String records) throws IOException {
    return CommandResult.of(
        "compute",
        "--sql=" + Files.writeString(folder.resolve("f.sql"), definitions),
        "--input=" + Files.writeString(folder.resolve("items.jsonl"), records),
        "--as-of=1970-01-01T00:00:10Z");
  }
}
