package dev.footfall.format.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.value.ValueJson;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A client of a schema registry. Every method throws {@link UnavailableException} if no server
 * answers in time, or if the credentials are refused. It caches nothing.
 */
public final class SchemaRegistry {
  private static final int NO_SUBJECT = 40401;
  private static final int NO_VERSION = 40402;
  private static final int NO_SCHEMA = 40403;

  private final RegistryHttp http;

  /** Takes a table's {@code avro-confluent.*} options, by their full names. */
  public SchemaRegistry(Map<String, String> options) {
    http = new RegistryHttp(options);
  }

  /** Returns empty if the registry says that it has no such schema. */
  public Optional<RegisteredSchema> byId(int id) {
    return http.get("/schemas/ids/" + id, Set.of(NO_SCHEMA)).map(found -> schema(id, found));
  }

  /** Returns a subject's newest schema, or empty if the registry says that it has none. */
  public Optional<RegisteredSchema> latest(String subject) {
    return http.get(versions(subject) + "/latest", Set.of(NO_SUBJECT, NO_VERSION))
        .map(found -> schema(found.path("id").asInt(), found));
  }

  /** Registers an Avro schema, unless the subject has it already, and returns its id. */
  public int register(String subject, String schema) {
    String request = ValueJson.object(json -> json.writeStringField("schema", schema));
    return http.post(versions(subject), request).path("id").asInt();
  }

  private RegisteredSchema schema(int id, JsonNode answer) {
    List<String> references = new ArrayList<>();
    addReferences(answer, new HashSet<>(), references);
    return new RegisteredSchema(
        id, answer.path("schemaType").asText("AVRO"), answer.path("schema").asText(), references);
  }

  /** A reference that has been deleted is left out, so that parsing the schema reports it. */
  private void addReferences(JsonNode schema, Set<String> seen, List<String> texts) {
    for (JsonNode reference : schema.path("references")) {
      String path =
          "%s/%s?deleted=true"
              .formatted(
                  versions(reference.path("subject").asText()), reference.path("version").asInt());
      if (seen.add(path)) {
        http.get(path, Set.of(NO_SUBJECT, NO_VERSION))
            .ifPresent(
                used -> {
                  addReferences(used, seen, texts);
                  texts.add(used.path("schema").asText());
                });
      }
    }
  }

  private static String versions(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20") + "/versions";
  }
}
