package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Input;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.schema.Column;
import java.util.List;
import java.util.TreeMap;

/** Builds the response of {@code GET /v1/requests}. */
final class RequestDescriptions {
  private RequestDescriptions() {}

  /** Describes the views, with those of their inputs that the grant could also read directly. */
  static JsonNode json(List<RequestView> views, Grant grant) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode described = json.putArray("views");
    views.forEach(view -> describe(described.addObject(), view, grant));
    return json;
  }

  private static void describe(ObjectNode json, RequestView view, Grant grant) {
    json.put("name", view.name()).put("fingerprint", view.fingerprint());
    ArrayNode request = json.putArray("request");
    for (Column column : view.request()) {
      add(request, column).put("not_null", view.required().contains(column.name()));
    }
    ArrayNode outputs = json.putArray("outputs");
    view.outputs().forEach(output -> add(outputs, output.column()).put("sql", output.sql()));
    new TreeMap<>(view.models()).forEach(json.putObject("models")::put);
    ArrayNode inputs = json.putArray("inputs");
    for (Lookup lookup : view.lookups()) {
      if (mayRead(grant, view.input(lookup))) {
        describe(inputs.addObject(), view, lookup);
      }
    }
  }

  private static void describe(ObjectNode json, RequestView view, Lookup lookup) {
    Input input = view.input(lookup);
    ArrayNode key = json.put("name", input.name()).put("keyed", input.keyed()).putArray("key");
    for (int i = 0; i < input.keys().size(); i++) {
      ArrayNode from = add(key, input.keys().get(i)).putArray("from");
      lookup
          .arguments()
          .get(i)
          .cells()
          .filter(cell -> cell < view.request().size())
          .distinct()
          .forEach(cell -> from.add(view.request().get(cell).name()));
    }
  }

  private static boolean mayRead(Grant grant, Input input) {
    return input.keyed() ? grant.events() : grant.includes(input.name());
  }

  private static ObjectNode add(ArrayNode columns, Column column) {
    return columns.addObject().put("name", column.name()).put("type", column.type().toString());
  }
}
