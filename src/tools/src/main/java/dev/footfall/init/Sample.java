package dev.footfall.init;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.JsonSyntax;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Some records of an input or a topic, as JSON trees, and what is known about their format. */
public final class Sample {
  /** Gives the sampled records again, as the job would get them under a table. */
  interface Replay {
    void run(EventTable table, Consumer<RawRecord> action);
  }

  private static final ObjectMapper TREES =
      new ObjectMapper(JsonSyntax.PARSERS.copy())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** The name of the file, folder or topic. */
  final String origin;

  final List<JsonNode> records = new ArrayList<>();

  /** The types of the fields that a schema declares. */
  final Map<String, ValueType> schema = new LinkedHashMap<>();

  /** The table's options that the format needs. */
  final Map<String, String> options = new LinkedHashMap<>();

  /** What the user should know about the sample, in whole sentences. */
  final Set<String> notes = new LinkedHashSet<>();

  final List<Replay> replays = new ArrayList<>();
  String format = "json";

  /** Whether the fields have no names but those that {@link CsvTable} made up. */
  boolean unnamed;

  /** Whether there are records that the sample lacks. */
  boolean partial;

  Sample(String origin) {
    this.origin = origin;
  }

  boolean isCsv() {
    return format.equals("csv");
  }

  /** Whether the columns are read by position, so that each must be declared. */
  boolean isPositional() {
    return "false".equals(options.get(CsvOptions.HEADER));
  }

  /** Returns the object that a record holds, or nothing if it is not one JSON object. */
  static Optional<ObjectNode> parse(String record) {
    try {
      return TREES.readTree(JsonSyntax.standard(record)) instanceof ObjectNode object
          ? Optional.of(object)
          : Optional.empty();
    } catch (IOException malformed) {
      return Optional.empty();
    }
  }
}
