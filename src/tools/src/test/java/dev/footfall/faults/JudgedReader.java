package dev.footfall.faults;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.MirrorReads;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.Profiles;
import dev.footfall.client.Status;
import dev.footfall.faults.RowHistory.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads through a client of its own, so that the client's counts tell where each batch came from,
 * and judges every row by its history. A status of {@code STALE} excuses nothing, because HBase
 * stays up in these tests. One thread at a time may read.
 */
final class JudgedReader implements AutoCloseable {
  private final FootfallClient client;
  private final Consumer<String> faults;
  private final Map<String, Profiles> queries = new HashMap<>();

  JudgedReader(Map<String, String> settings, Consumer<String> faults) {
    this.client = FootfallClient.connect(settings);
    this.faults = faults;
  }

  /** Reads rows of one view in one call. */
  List<ProfileRow> read(List<RowHistory> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    Profiles query = queries.computeIfAbsent(rows.get(0).view, client::profiles);
    long served = served();
    long began = System.nanoTime();
    List<ProfileRow> found = query.getAll(rows.stream().map(row -> row.key).toList());
    boolean fromMirror = served() - served == rows.size();
    for (int i = 0; i < rows.size(); i++) {
      ProfileRow row = found.get(i);
      rows.get(i).judge(stateOf(row), began, fromMirror).ifPresent(faults);
      checkMultiples(row);
    }
    return found;
  }

  List<ProfileRow> readAll(Visitors visitors) {
    List<ProfileRow> rows = new ArrayList<>();
    Visitors.VIEWS.forEach(view -> rows.addAll(read(visitors.rows(view))));
    return rows;
  }

  long served() {
    return client.mirrorReads().served();
  }

  MirrorReads counts() {
    return client.mirrorReads();
  }

  /** Returns for how many rows Redis has answered, whether or not the answer was used. */
  long answered() {
    MirrorReads reads = client.mirrorReads();
    return reads.served()
        + reads.fallbacks().getOrDefault("not_current", 0L)
        + reads.fallbacks().getOrDefault("not_copied", 0L);
  }

  static State stateOf(ProfileRow row) {
    return new State(row.getLong("visits", 0), has(row, "lately") ? row.getLong("lately", 0) : 0);
  }

  @Override
  public void close() {
    client.close();
  }

  /** The features that the row has tell which definitions it claims to follow. */
  private void checkMultiples(ProfileRow row) {
    Map<String, Long> multiples =
        has(row, "added") ? Visitors.UPGRADED_MULTIPLES : Visitors.FIRST_MULTIPLES;
    multiples.forEach(
        (feature, factor) -> {
          if (has(row, feature)
              && row.status(feature) != Status.FILLING
              && row.getLong(feature, 0) != factor * row.getLong("visits", 0)) {
            faults.accept(feature + " does not match the visits in " + row.toJsonWithStatus());
          }
        });
  }

  private static boolean has(ProfileRow row, String feature) {
    return row.features().contains("stat:" + feature);
  }
}
