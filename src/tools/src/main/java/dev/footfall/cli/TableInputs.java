package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Parses the {@code --input} options of the commands that read files of events. */
final class TableInputs {
  static final String LABEL = "[TABLE=]PATH";
  static final String SEVERAL = " With several event tables, repeat it as TABLE=PATH.";

  private TableInputs() {}

  /**
   * Returns the inputs in the order of the file's tables, once their files have passed the first
   * checks.
   */
  static List<TableInput> check(
      List<String> typed, Definitions definitions, ClusterOptions cluster, Messages messages) {
    List<TableInput> inputs =
        typed.stream()
            .map(text -> parse(text, definitions))
            .sorted(Comparator.comparingInt(input -> definitions.indexOf(input.table().name())))
            .toList();
    Set<String> seen = new HashSet<>();
    for (TableInput input : inputs) {
      if (!seen.add(input.table().name())) {
        throw new FootfallException(
            "--input is given twice for "
                + input.table().name()
                + ". Put its files in one folder.");
      }
    }
    cluster.reach(inputs.stream().map(TableInput::path).toArray(Location[]::new));
    for (TableInput input : inputs) {
      String where = definitions.tables().size() == 1 ? "" : input.table().name() + ": ";
      RecordFiles.check(input.path(), input.table())
          .forEach(warning -> messages.warn(where + warning));
    }
    return inputs;
  }

  /**
   * Throws if a table that the view reads has no input, because the view's values would silently
   * lack its events.
   */
  static void requireAll(String view, List<EventTable> tables, List<TableInput> inputs) {
    for (String table : tables.stream().map(EventTable::name).toList()) {
      if (inputs.stream().noneMatch(input -> input.table().name().equals(table))) {
        throw new FootfallException(
            "%s also reads the table %s. Add --input %2$s=PATH, with an empty file if it has no events."
                .formatted(view, table));
      }
    }
  }

  static void requireOtherThanOutput(Location source, Location output) throws IOException {
    if (source.isSameFile(output)) {
      throw new FootfallException("--output would overwrite " + source + ". Choose another name.");
    }
  }

  /**
   * A path may itself have an equals sign, as in {@code day=2024-03-01/}, so only a table's name
   * counts as one.
   */
  private static TableInput parse(String text, Definitions definitions) {
    for (EventTable table : definitions.tables()) {
      if (text.startsWith(table.name() + "=")) {
        return new TableInput(table, Location.of(text.substring(table.name().length() + 1)));
      }
    }
    if (definitions.tables().size() > 1 || text.matches("(?s)\\w+=/.*")) {
      throw new FootfallException(
          "--input %s does not start with a table's name. Write TABLE=PATH, where TABLE is one of: %s"
              .formatted(text, String.join(", ", definitions.tableNames())));
    }
    return new TableInput(definitions.onlyTable(), Location.of(text));
  }
}
