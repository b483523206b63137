package dev.footfall.stats;

import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;

/**
 * A view as it is defined now.
 *
 * @param userColumn the index of {@code user_id} in the key, or -1
 * @param fingerprints each feature's definition, by qualifier
 * @param filling the features that the job has yet to write to some rows
 * @param behind the features whose job is far from the end of its topic, so that their values stand
 *     for another time
 */
record Subject(
    ViewSchema view,
    int userColumn,
    Map<String, String> fingerprints,
    Set<String> filling,
    Set<String> behind,
    ZoneId zone) {
  /** Whether a column is a feature, and not the hash of a feature's model. */
  static boolean isFeature(Column column) {
    return !column.name().startsWith("meta:");
  }
}
