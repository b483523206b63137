package dev.footfall.serving;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Identifies the meaning of each column that a request view can read. A logged value can be checked
 * for as long as its column keeps its fingerprint, whatever else an upgrade changes.
 */
public final class InputFingerprints {
  private static final int DIGITS = 16;

  private InputFingerprints() {}

  /** Returns the fingerprints of the columns that a view reads, by input and then by column. */
  public static Map<String, Map<String, String>> of(Definitions definitions, RequestView view) {
    Map<String, Map<String, String>> byInput = new HashMap<>();
    for (RequestView.Input input : view.inputs()) {
      Map<String, String> byColumn = of(definitions, input.name());
      byColumn.keySet().retainAll(input.columnNames());
      byInput.put(input.name(), byColumn);
    }
    return byInput;
  }

  /**
   * Returns the fingerprints of a stored view or keyed table, or none if there is no such input.
   */
  public static Map<String, String> of(Definitions definitions, String input) {
    Map<String, String> byColumn = new HashMap<>();
    for (View view : definitions.views()) {
      if (view.name().equals(input)) {
        String key = view.manifest().key().toString();
        for (Feature feature : view.features()) {
          byColumn.put(feature.qualifier(), hash(key, feature.fingerprint()));
        }
      }
    }
    for (EventTable table : definitions.tables()) {
      if (table.keyed() && table.name().equals(input)) {
        String key = table.topic() + "\0" + table.zone() + "\0" + table.keyIdentifier();
        for (Column column : table.columns()) {
          byColumn.put(column.name(), hash(key, column.type() + table.identifier(column.name())));
        }
      }
    }
    return byColumn;
  }

  private static String hash(String key, String column) {
    return DigestUtils.sha256Hex(key + "\0" + column).substring(0, DIGITS);
  }
}
