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
 * Brings the JSON of a {@link FillState} from savepoint format 1 to the present one. That format
 * knows history only by offsets into the outline's topic, with a backfill as the partition -1.
 */
final class FillFormat1 {
  private static final TypeReference<TreeMap<Integer, Long>> OFFSETS = new TypeReference<>() {};

  private FillFormat1() {}

  /** Changes the entries of all tasks in place, if they are of format 1. */
  static void migrate(List<ObjectNode> entries, ObjectMapper json) {
    JsonNode outline =
        entries.stream()
            .filter(entry -> entry.path("version").asInt() == 1 && entry.hasNonNull("outline"))
            .map(entry -> entry.path("outline"))
            .findFirst()
            .orElse(null);
    if (outline == null) {
      return;
    }
    for (ObjectNode entry : entries) {
      Map<Integer, Long> offsets = json.convertValue(entry.get("offsets"), OFFSETS);
      History history = history(outline, offsets);
      entry.put("version", FillState.VERSION).set("offsets", json.valueToTree(offsets));
      if (entry.hasNonNull("outline")) {
        entry.set("source", json.valueToTree(new FillState.Source(history, 0, 0)));
      }
      for (JsonNode part : entry.path("parts")) {
        if (part.has("cut")) {
          migrateEvents((ObjectNode) part, outline, json);
        }
      }
    }
  }

  private static void migrateEvents(ObjectNode part, JsonNode outline, ObjectMapper json) {
    Map<Integer, Long> cut = json.convertValue(part.remove("cut"), OFFSETS);
    part.remove("unseen");
    part.put("fill", cut.values().stream().reduce(0L, Long::sum));
    History history = history(outline, cut);
    part.set("extent", json.valueToTree(HistoryExtent.below(history, cut)));
    part.set("held", json.valueToTree(HistoryExtent.NONE));
  }

  /** Takes the backfill out of the offsets. */
  private static History history(JsonNode outline, Map<Integer, Long> offsets) {
    String pipeline = outline.path("pipeline").asText();
    String topic = outline.path("topic").asText();
    History history = History.ofLayout1(StoredStream.ofLayout1(pipeline, topic, null), 0);
    return offsets.remove(StoredStream.LOAD_PARTITION) == null
        ? history
        : history.with(StoredStream.ofLayout1Load(topic, null, StoredStream.Load.ofLayout1(0, 0)));
  }
}
