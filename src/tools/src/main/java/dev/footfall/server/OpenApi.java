package dev.footfall.server;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.List;

/**
 * The OpenAPI document. It is the resource {@code openapi.json}, with a copy of the path {@code
 * /v1/requests/{view}} for each request view, in which the rows have their types. The compiler
 * allows only names that are safe in a path and as the name of a schema.
 */
final class OpenApi {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SCHEMAS = "#/components/schemas/";

  private final String text;
  private final ObjectNode document;

  OpenApi(String text) throws IOException {
    this.text = text;
    document = (ObjectNode) JSON.readTree(text);
  }

  Reply with(List<RequestView> views) {
    if (views.isEmpty()) {
      return new Reply.Buffered(Reply.JSON, text);
    }
    ObjectNode all = document.deepCopy();
    for (RequestView view : views) {
      addSchemas(all.withObject("/components/schemas"), view);
      addPath(all.withObject("/paths"), view);
    }
    return Reply.json(all.toPrettyString());
  }

  private static void addPath(ObjectNode paths, RequestView view) {
    String id = view.name();
    ObjectNode path = paths.get(RequestRoutes.PREFIX + Route.VIEW).deepCopy();
    ObjectNode post = path.withObject("/post");
    post.put("operationId", "request_" + id)
        .put("summary", "Computes the request view " + id + ".");
    // The first parameter is the view.
    post.withArray("/parameters").remove(0);
    String body = "/content/application~1json/schema";
    post.withObject("/requestBody" + body).put("$ref", SCHEMAS + id + "_Request");
    ((ObjectNode) post.at("/responses/200" + body)).put("$ref", SCHEMAS + id + "_Answer");
    paths.set(RequestRoutes.PREFIX + id, path);
  }

  private static void addSchemas(ObjectNode schemas, RequestView view) {
    String id = view.name();
    // No column is listed as required, since it may be in either the context or the rows.
    ObjectNode columns = schemas.putObject(id + "_Columns").put("type", "object");
    for (Column column : view.request()) {
      boolean required = view.required().contains(column.name());
      ObjectNode schema = schema(column.type(), !required);
      schema.put("description", column.type() + (required ? " NOT NULL" : ""));
      columns.withObjectProperty("properties").set(column.name(), schema);
    }
    ObjectNode outputs = schemas.putObject(id + "_Outputs").put("type", "object");
    for (Column column : view.columns()) {
      ObjectNode schema = schema(column.type(), true).put("description", column.type().toString());
      outputs.withObjectProperty("properties").set(column.name(), schema);
      outputs.withArrayProperty("required").add(column.name());
    }

    ObjectNode request = schemas.get("Request").deepCopy();
    refer(request, "/properties/context", id + "_Columns");
    refer(request, "/properties/rows/items", id + "_Columns");
    schemas.set(id + "_Request", request);
    ObjectNode answer = schemas.get("Answer").deepCopy();
    refer(answer, "/properties/rows/items", id + "_Outputs");
    schemas.set(id + "_Answer", answer);
  }

  private static void refer(ObjectNode schema, String part, String target) {
    schema.withObject(part).retain("description").put("$ref", SCHEMAS + target);
  }

  private static ObjectNode schema(ValueType type, boolean nullable) {
    ObjectNode schema =
        switch (type.kind()) {
          case BOOLEAN -> of("boolean");
          case TINYINT, SMALLINT, INT -> of("integer").put("format", "int32");
          case BIGINT -> of("integer").put("format", "int64");
          case FLOAT -> of("number").put("format", "float");
          case DOUBLE -> of("number").put("format", "double");
          case DECIMAL -> of("number").put("format", "decimal");
          // The formats time and date-time need an offset, which these two types lack.
          case STRING, TIME, TIMESTAMP -> of("string");
          case DATE -> of("string").put("format", "date");
          case TIMESTAMP_LTZ -> of("string").put("format", "date-time");
          case ARRAY -> of("array").set("items", schema(type.child(0), true));
          case MAP -> of("object").set("additionalProperties", schema(type.child(1), true));
          case ROW -> row(type);
        };
    if (nullable) {
      ArrayNode either = JSON.createArrayNode().add(schema.get("type")).add("null");
      schema.set("type", either);
    }
    return schema;
  }

  private static ObjectNode row(ValueType type) {
    ObjectNode schema = of("object");
    ObjectNode fields = schema.putObject("properties");
    for (int i = 0; i < type.names().size(); i++) {
      fields.set(type.names().get(i), schema(type.child(i), true));
    }
    return schema;
  }

  private static ObjectNode of(String type) {
    return JSON.createObjectNode().put("type", type);
  }
}
