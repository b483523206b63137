package dev.footfall.server;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.stream.Streams;
import org.jspecify.annotations.Nullable;

/**
 * Parses the file of {@code --tokens}:
 *
 * <pre>{@code
 * {"tokens": [{"name": "ranking", "token": "…", "views": ["user_profile"], "events": false}]}
 * }</pre>
 *
 * <p>The format is JSON because no part of a JSON object is valid by itself, so a half-written file
 * can never lose a limit or shorten a token. Any text in the file may be a misplaced token, so an
 * error gives only a position, and has no cause that would quote the text.
 */
record TokensFile(Path path) {
  private static final Set<String> FIELDS =
      Set.of("name", "token", "views", "events", "statistics");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  Tokens parse(byte[] content) {
    JsonNode root = tree(content);
    if (root.size() != 1 || !root.path("tokens").isArray()) {
      throw error("", "write it as {\"tokens\": [{\"token\": \"...\", \"views\": \"*\"}]}");
    }
    Map<String, Grant> grants = new HashMap<>();
    for (JsonNode entry : root.path("tokens")) {
      String where = ", entry " + (grants.size() + 1);
      Grant grant = grant(entry, where);
      JsonNode token = entry.path("token");
      if (!token.isTextual() || !Tokens.isWellFormed(token.asText())) {
        throw error(where, "\"token\" must be a string of " + Tokens.RULE);
      } else if (grants.put(token.asText(), grant) != null) {
        throw error(where, "an earlier entry has the same token");
      }
    }
    return new Tokens(grants);
  }

  private JsonNode tree(byte[] content) {
    try {
      return JSON.readTree(content);
    } catch (IOException malformed) {
      JsonLocation at = malformed instanceof JsonProcessingException e ? e.getLocation() : null;
      throw error(
          at == null ? "" : ", line " + at.getLineNr(),
          "it is not valid JSON, is cut short, or repeats a field");
    }
  }

  private Grant grant(JsonNode entry, String where) {
    if (!entry.isObject() || !Streams.of(entry.fieldNames()).allMatch(FIELDS::contains)) {
      throw error(
          where, "write an object with only the fields name, token, views, events and statistics");
    }
    return new Grant(
        views(entry.path("views"), where),
        flag(entry, "events", where),
        flag(entry, "statistics", where));
  }

  private boolean flag(JsonNode entry, String field, String where) {
    if (entry.has(field) && !entry.path(field).isBoolean()) {
      throw error(where, "\"" + field + "\" must be true or false, with no quotes");
    }
    return entry.path(field).asBoolean();
  }

  private @Nullable List<String> views(JsonNode views, String where) {
    if (Grant.ALL_VIEWS.equals(views.textValue())) {
      return null;
    } else if (!views.isArray() || !Streams.of(views).allMatch(TokensFile::isViewName)) {
      throw error(where, "\"views\" must be a list of view names, or \"*\" with no brackets");
    }
    return Streams.of(views).map(JsonNode::asText).distinct().toList();
  }

  /** The client reads the default view if it is given an empty name. */
  private static boolean isViewName(JsonNode name) {
    return name.isTextual() && !name.asText().isBlank() && !name.asText().contains(Grant.ALL_VIEWS);
  }

  private FootfallException error(String where, String problem) {
    return new FootfallException("The tokens file " + path + where + ": " + problem + ".");
  }
}
