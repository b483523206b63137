package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.sql.Quoting;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;

/**
 * A first definitions file.
 *
 * @param remarks the guesses and other things to check, which the file also has as comments
 */
public record Draft(String sql, List<String> remarks) {
  private static final int COMMENT_WIDTH = 96;

  /**
   * Drafts the file, or throws with the flags that would say what cannot be guessed.
   *
   * @param topic the table's topic, or null to name it after the input
   */
  public static Draft of(Sample sample, @Nullable String topic, Hints hints) {
    String name = tableName(topic == null ? sample.origin.replaceFirst("\\..*", "") : topic);
    BatchedEvents.split(sample, hints);
    DraftTable table = new DraftTable(name, topic == null ? name : topic, sample, hints);
    if (sample.unnamed) {
      table.notes.add(
          "There is no header, so the columns are read by position. Rename them here, or with"
              + " --columns, but keep their order.");
    }
    if (sample.records.stream().anyMatch(Draft::isChange)) {
      table.notes.add(
          "The records look like a database's change log. This table counts each change as an event."
              + " To keep the table's current rows instead, declare the row's own columns and its"
              + " PRIMARY KEY (...) NOT ENFORCED, and set 'format' to 'debezium-json',"
              + " 'debezium-avro-confluent' or 'canal-json'.");
    }
    StringBuilder sql = new StringBuilder(comment("", heading(sample)));
    table.notes.forEach(note -> sql.append("--\n").append(comment("", note)));
    sql.append("\nSET 'pipeline.name' = ")
        .append(Quoting.literal(name))
        .append(";\nSET 'table.local-time-zone' = ")
        .append(Quoting.literal(hints.zoneOrUtc().getId()))
        .append(";\n\n")
        .append(table.sql())
        .append("\n")
        .append(
            comment(
                "", "Example features. AGO('7d', '1h') is 7 days ago, rounded down to the hour."))
        .append(DraftView.sql(table));
    Stream<String> guesses =
        table.roles.values().stream().flatMap(choice -> Stream.ofNullable(choice.guess()));
    return new Draft(sql.toString(), Stream.concat(guesses, table.notes.stream()).toList());
  }

  private static boolean isChange(JsonNode record) {
    JsonNode change = record.has("payload") ? record.get("payload") : record;
    return (change.has("op") && change.has("before") && change.has("after"))
        || (change.has("isDdl") && change.has("data"));
  }

  private static String heading(Sample sample) {
    int records = sample.records.size();
    return "Drafted by `footfall init` from %s of %s. Check the guesses and the types%s."
        .formatted(
            records == 0 ? "the schema" : records + (records == 1 ? " event" : " events"),
            sample.origin,
            sample.partial && records > 0 ? ", because other records may differ" : "");
  }

  /** Returns a name that suits a table, a topic, a pipeline and a view. */
  private static String tableName(String origin) {
    String words = Vocabulary.words(origin).replaceFirst("(_\\d+)+$", "");
    return words.matches("(?!part(_|$))[a-z][a-z0-9_]*") ? words : "events";
  }

  /** Writes text as comment lines, whatever characters it has. */
  static String comment(String indent, String text) {
    return WordUtils.wrap(Quoting.printable(text), COMMENT_WIDTH, "\n", false)
        .lines()
        .map(line -> indent + "-- " + line + "\n")
        .collect(Collectors.joining());
  }
}
