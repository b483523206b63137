package dev.footfall.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import java.util.List;

/** Describes a definitions file for {@code check --json}. */
final class DefinitionsJson {
  private DefinitionsJson() {}

  static ObjectNode of(Definitions definitions) {
    ObjectNode json =
        Messages.object()
            .put("pipeline", definitions.pipeline())
            .put("time_zone", definitions.zone().getId());
    ArrayNode tables = json.putArray("tables");
    definitions.tables().forEach(table -> describe(table, tables.addObject()));
    ArrayNode views = json.putArray("views");
    definitions.views().forEach(view -> describe(view, definitions, views.addObject()));
    ArrayNode requestViews = json.putArray("request_views");
    definitions.requestViews().forEach(view -> describe(view, requestViews.addObject()));
    return json;
  }

  private static void describe(EventTable table, ObjectNode json) {
    json.put("name", table.name()).put("topic", table.topic()).put("format", table.formatName());
    ObjectNode columns = json.putObject("columns");
    table.fields().forEach(field -> columns.put(field.name(), field.type().toString()));
    table.primaryKey().forEach(json.putArray("primary_key")::add);
  }

  private static void describe(View view, Definitions definitions, ObjectNode json) {
    json.put("name", view.name());
    types(view.keys(), json.putObject("keys"));
    types(view.schema().features(), json.putObject("features"));
    definitions.allTablesOf(view).stream()
        .map(EventTable::name)
        .forEach(json.putArray("tables")::add);
  }

  private static void describe(RequestView view, ObjectNode json) {
    json.put("name", view.name());
    types(view.request(), json.putObject("request"));
    view.required().stream().sorted().forEach(json.putArray("required")::add);
    types(view.columns(), json.putObject("outputs"));
  }

  private static void types(List<Column> columns, ObjectNode json) {
    columns.forEach(column -> json.put(column.name(), column.type().toString()));
  }
}
