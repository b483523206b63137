package dev.footfall.init;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.format.EventDecoder;
import dev.footfall.local.CommandResult;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code init} makes of an input, and what the job's decoder then makes of that input. */
record Drafted(Path input, CommandResult result) {
  static Drafted of(Path folder, String content, String... flags) throws IOException {
    return from(Files.writeString(folder.resolve("export"), content), flags);
  }

  static Drafted from(Path input, String... flags) {
    return new Drafted(
        input,
        CommandResult.of(
            Stream.concat(Stream.of("init", "--output=-", "--input=" + input), Stream.of(flags))
                .toArray(String[]::new)));
  }

  EventTable table() {
    assertThat(result.status()).as(result.err()).isZero();
    Definitions definitions =
        DefinitionCompiler.compile(result.out(), "draft", getClass().getClassLoader());
    assertThat(definitions.warnings()).isEmpty();
    return definitions.onlyTable();
  }

  /** Returns each physical column as its name and its type. */
  List<String> columns() {
    return table().fields().stream().map(field -> field.name() + " " + field.type()).toList();
  }

  /** Returns each record as its physical columns' values with | between them, or its reason. */
  List<String> rows() {
    EventTable table = table();
    Location location = Location.of(input);
    assertThat(RecordFiles.check(location, table)).isEmpty();
    EventDecoder decoder = new EventDecoder(table, Settings.DEFAULTS, getClass().getClassLoader());
    List<String> rows = new ArrayList<>();
    try (RecordFiles records = RecordFiles.open(location, table)) {
      while (records.hasNext()) {
        Decoded decoded = decoder.decode(records.next(), System.currentTimeMillis());
        rows.add(
            decoded instanceof EventRow row
                ? Stream.of(row.cells())
                    .limit(table.fields().size())
                    .map(String::valueOf)
                    .collect(Collectors.joining("|"))
                : ((Rejection) decoded).reason().code());
      }
    }
    return rows;
  }

  /** Returns the message of a command that must have failed and written nothing. */
  String refusal() {
    assertThat(result.status()).isNotZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).doesNotContain("\tat ");
    return result.err();
  }
}
