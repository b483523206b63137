package dev.footfall.cli;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.StateCost;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description =
        "Validate a definitions file, and list each feature's qualifier, type, windows and state size.",
    footer = {"%nExample:", "  footfall check --sql sql/features.sql"})
final class CheckCommand extends Subcommand implements Runnable {

  @Mixin DefinitionsOption sql;

  @Override
  public void run() {
    Definitions definitions = sql.compile();

    PrintWriter out = out();
    boolean several = definitions.tables().size() > 1;
    out.printf(
        "Pipeline %s reads %s, in the time zone %s.%n",
        definitions.pipeline(),
        several ? definitions.tables().size() + " tables" : source(definitions.onlyTable()),
        definitions.zone());
    for (EventTable table : several ? definitions.tables() : List.<EventTable>of()) {
      out.printf("  %s: %s%n", table.name(), source(table));
    }
    for (View view : definitions.views()) {
      String keys = view.keys().stream().map(CheckCommand::key).collect(Collectors.joining(", "));
      out.printf(
          "%nView %s, by %s%s%n",
          view.name(), keys, several ? ", over " + String.join(", ", view.tables()) : "");
      print(rows(view), out);
    }
  }

  private static String source(EventTable table) {
    return table.formatName()
        + (table.subscription().isSingle() ? " from the topic " : " from the topics ")
        + table.topic();
  }

  private static String key(Column key) {
    return key.name() + " " + key.type();
  }

  /** Returns the table to print: a heading, and a row for each aggregate of each feature. */
  private static List<List<String>> rows(View view) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("QUALIFIER", "TYPE", "AGGREGATE", "WINDOW", "STATE PER KEY"));
    for (Feature feature : view.features()) {
      String qualifier = feature.qualifier();
      String type = feature.value().type().toString();
      if (feature.measures().isEmpty()) {
        rows.add(List.of(qualifier, type, "-", "-", "none"));
      }
      for (int index : feature.measures()) {
        Measure measure = view.measures().get(index);
        String function = measure.call().function().name();
        rows.add(
            List.of(
                qualifier,
                type,
                function,
                measure.window().canonical(),
                state(view, feature, index)));
        qualifier = "";
        type = "";
      }
    }
    return rows;
  }

  /** Describes a measure's state. If several features share it, only the first shows its size. */
  private static String state(View view, Feature feature, int index) {
    Feature first =
        view.features().stream()
            .filter(other -> other.measures().contains(index))
            .findFirst()
            .orElseThrow();
    return first.equals(feature)
        ? StateCost.describe(view.measures().get(index))
        : "shared with " + first.qualifier();
  }

  private static void print(List<List<String>> rows, PrintWriter out) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toArray();
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(i -> "  " + StringUtils.rightPad(row.get(i), widths[i]))
              .collect(Collectors.joining())
              .stripTrailing());
    }
  }
}
