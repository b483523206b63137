package dev.footfall.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.feature.RequestView;
import dev.footfall.job.TestPipeline;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  private static final String BODY = "/content/application~1json/schema";

  @Test
  void aViewHasAPathWithItsTypes() throws IOException {
    JsonNode api = document("rank");
    JsonNode post = api.at("/paths/~1v1~1requests~1rank/post");
    JsonNode request = follow(api, post.at("/requestBody" + BODY));
    JsonNode answer = follow(api, post.at("/responses/200" + BODY));

    assertThat(post.get("parameters").findValuesAsText("in")).containsOnly("query");
    for (String part : List.of("/properties/context", "/properties/rows/items")) {
      JsonNode columns = follow(api, request.at(part)).get("properties");
      assertThat(columns.at("/id/type")).hasToString("\"integer\"");
      assertThat(columns.at("/id/format").asText()).isEqualTo("int64");
      assertThat(columns.at("/visits/type")).hasToString("[\"array\",\"null\"]");
      assertThat(columns.at("/visits/items/properties/at/format").asText()).isEqualTo("date-time");
    }
    JsonNode outputs = follow(api, answer.at("/properties/rows/items"));
    assertThat(outputs.at("/properties/a~1score/type")).hasToString("[\"number\",\"null\"]");
  }

  @Test
  void similarNamesGiveDistinctOperationsAndReferencesThatResolve() throws IOException {
    JsonNode api = document("a.b", "a-b", "a_b", "Request");

    assertThat(api.findValuesAsText("operationId")).contains("request_a.b").doesNotHaveDuplicates();
    assertThat(api.at("/components/schemas").fieldNames())
        .toIterable()
        .allMatch(name -> name.matches("[a-zA-Z0-9._-]+"));
    assertThat(api.findParents("$ref")).allMatch(reference -> follow(api, reference).isObject());
  }

  private static JsonNode follow(JsonNode api, JsonNode reference) {
    return api.at(reference.get("$ref").asText().substring(1));
  }

  private static JsonNode document(String... names) throws IOException {
    List<RequestView> views = List.of(names).stream().map(OpenApiTest::view).toList();
    Reply reply = new OpenApi(Routes.read("openapi.json")).with(views);
    return TestPipeline.json(((Reply.Buffered) reply).body());
  }

  private static RequestView view(String name) {
    ValueType visit = ValueType.row(List.of("at"), List.of(ValueType.INSTANT));
    return new RequestView(
        name,
        "asked",
        List.of(new Column("id", ValueType.BIGINT), new Column("visits", ValueType.array(visit))),
        Set.of("id"),
        List.of(),
        List.of(),
        List.of(
            new RequestView.Output("a/score", new ColumnReference(0, ValueType.DOUBLE, "s"), "s")),
        Map.of(),
        "");
  }
}
