package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.StoredStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Migrates the JSON of a {@link FillState} from savepoint format 1 to the current format. Format 1
 * describes the history only by offsets into the manifest's topic, and represents a backfill as
 * partition -1.
 */
final class FillFormat1 {
  private static final TypeReference<TreeMap<Integer, Long>> OFFSETS = new TypeReference<>() {};

  private FillFormat1() {}

  /** Changes the entries of all tasks in place, if they are of format 1. */
  static void migrate(List<ObjectNode> entries, ObjectMapper json) {
    JsonNode manifest =
        entries.stream()
            .filter(entry -> entry.path("version").asInt() == 1 && entry.hasNonNull("outline"))
            .map(entry -> entry.path("outline"))
            .findFirst()
            .orElse(null);
    if (manifest == null) {
      return;
    }
    for (ObjectNode entry : entries) {
      Map<Integer, Long> offsets = json.convertValue(entry.get("offsets"), OFFSETS);
      History history = history(manifest, offsets);
      entry.put("version", FillState.VERSION).set("offsets", json.valueToTree(Map.of(0, offsets)));
      entry.set(
          "sources",
          json.valueToTree(
              entry.hasNonNull("outline")
                  ? Map.of(0, new FillState.Source(history, 0, 0))
                  : Map.of()));
      for (JsonNode split : entry.path("parts")) {
        if (split.has("cut")) {
          migrateEvents((ObjectNode) split, manifest, json);
        }
      }
    }
  }

  private static void migrateEvents(ObjectNode split, JsonNode manifest, ObjectMapper json) {
    Map<Integer, Long> offsets = json.convertValue(split.remove("cut"), OFFSETS);
    split.remove("unseen");
    split.put("fill", offsets.values().stream().reduce(0L, Long::sum));
    History history = history(manifest, offsets);
    ObjectNode table = split.put("replacing", true).putArray("tables").addObject().put("table", 0);
    table.set("terms", split.remove("measures"));
    table.set("extent", json.valueToTree(HistoryExtent.below(history, offsets)));
    table.set("held", json.valueToTree(HistoryExtent.NONE));
  }

  /** Returns the history that the offsets imply, and removes the backfill's partition from them. */
  private static History history(JsonNode manifest, Map<Integer, Long> offsets) {
    String pipeline = manifest.path("pipeline").asText();
    String topic = manifest.path("topic").asText();
    History history = History.ofLayout1(StoredStream.ofLayout1(pipeline, topic, null), 0);
    return offsets.remove(StoredStream.LOAD_PARTITION) == null
        ? history
        : history.with(StoredStream.ofLayout1Load(topic, null, StoredStream.Load.ofLayout1(0, 0)));
  }
}
