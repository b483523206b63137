package dev.footfall.cli;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Level;
import dev.footfall.feature.Measure;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.StateCost;
import dev.footfall.time.TimeWindow;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description =
        "Validate a definitions file, and list each feature's qualifier, type, windows and state size.",
    footer = {"%nExample:", "  footfall check --sql sql/features.sql"})
final class CheckCommand extends Subcommand implements Runnable {

  @Mixin DefinitionsOption sql;
  @Mixin Messages.JsonOption json;

  @Override
  public void run() {
    Definitions definitions = sql.compile();
    if (json.given) {
      messages().send("definitions", DefinitionsJson.of(definitions));
      return;
    }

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
          "%nView %s, by %s%s%n", view.name(), keys, several ? tables(definitions, view) : "");
      Listing.printTable(rows(view), out);
    }
    definitions.requestViews().forEach(view -> print(view, out));
  }

  private static void print(RequestView view, PrintWriter out) {
    out.printf("%nRequest view %s, over %s%n", view.name(), view.table());
    out.println(
        "  Takes "
            + view.request().stream()
                .map(
                    column ->
                        key(column) + (view.required().contains(column.name()) ? " NOT NULL" : ""))
                .collect(Collectors.joining(", ")));
    for (RequestView.Input input : view.inputs()) {
      out.printf("  Reads %s: %s%n", input.name(), String.join(", ", input.columnNames()));
    }
    view.models().keySet().stream().sorted().forEach(path -> out.println("  Scores with " + path));
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("COLUMN", "TYPE"));
    view.columns().forEach(column -> rows.add(List.of(column.name(), column.type().toString())));
    Listing.printTable(rows, out);
  }

  private static String source(EventTable table) {
    return table.formatName()
        + (table.subscription().isSingle() ? " from the topic " : " from the topics ")
        + table.topic()
        + (table.keyed() ? ", keyed by " + String.join(", ", table.primaryKey()) : "");
  }

  private static String tables(Definitions definitions, View view) {
    List<String> joined = definitions.joinedTablesOf(view).stream().map(EventTable::name).toList();
    return ", over "
        + String.join(", ", view.tables())
        + (joined.isEmpty() ? "" : ", joined to " + String.join(", ", joined));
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
      for (List<String> aggregate : aggregates(view, feature)) {
        rows.add(Stream.concat(Stream.of(qualifier, type), aggregate.stream()).toList());
        qualifier = "";
        type = "";
      }
    }
    return rows;
  }

  /** Describes a feature's outermost aggregates, and then the measures below them. */
  private static List<List<String>> aggregates(View view, Feature feature) {
    List<List<String>> rows = new ArrayList<>();
    for (Level level : view.nesting().outermost().stream().toList()) {
      for (int index : feature.aggregates()) {
        RowAggregate aggregate = level.aggregates().get(index);
        rows.add(
            List.of(
                aggregate.call().function().name(),
                window(aggregate, view),
                state(
                    view,
                    feature,
                    other -> other.aggregates().contains(index),
                    StateCost.describe(aggregate, view))));
      }
    }
    for (int index : feature.measures()) {
      Measure measure = view.measures().get(index);
      rows.add(
          List.of(
              (view.nesting().levels().isEmpty() ? "" : "  ") + measure.call().function().name(),
              measure.window().canonical(),
              state(
                  view,
                  feature,
                  other -> other.measures().contains(index),
                  StateCost.describe(measure, view))));
    }
    return rows.isEmpty() ? List.of(List.of("-", "-", "none")) : rows;
  }

  private static String window(RowAggregate aggregate, View view) {
    String rows = view.nesting().grouped().isEmpty() ? aggregate.rows().readable() : "groups";
    return aggregate.window().equals(TimeWindow.LIFETIME)
        ? rows
        : rows + ", " + aggregate.window().canonical();
  }

  /** If several features share some state, only the first shows its size. */
  private static String state(View view, Feature feature, Predicate<Feature> shares, String size) {
    Feature first = view.features().stream().filter(shares).findFirst().orElseThrow();
    return first.equals(feature) ? size : "shared with " + first.qualifier();
  }
}
