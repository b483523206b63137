package dev.footfall.lifecycle;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Everything that a story has sent, loaded and erased, and which events therefore count. */
final class Truth {
  private static final Duration DUPLICATE_MEMORY = Duration.ofHours(24);

  private record Entry(Sale sale, boolean loaded) {}

  /** An erasure, with the number of entries that had arrived before it. */
  private record Erasure(Instant instant, int entries) {}

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Erasure> erasures = new HashMap<>();

  void sent(Sale sale) {
    entries.add(new Entry(sale, false));
  }

  /** A load never has a sale twice, and loading one again adds nothing. */
  void loaded(Sale sale) {
    if (!entries.contains(new Entry(sale, true))) {
      entries.add(new Entry(sale, true));
    }
  }

  void erased(String user, Instant instant) {
    erasures.put(user, new Erasure(instant, entries.size()));
  }

  /** The events that count, under one way of reading the records. */
  List<Sale> events(Reading reading) {
    List<Sale> accepted = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Sale sale = entries.get(i).sale();
      Erasure erasure = erasures.get(reading.user(sale));
      boolean erased =
          erasure != null && (i < erasure.entries() || sale.time().isBefore(erasure.instant()));
      boolean repeated =
          reading.hasId() && sale.id() != null
              ? accepted.stream().anyMatch(earlier -> isDuplicate(sale, earlier, reading))
              : isMatchedByLoad(entries.get(i));
      if (!erased && !repeated) {
        accepted.add(sale);
      }
    }
    return accepted;
  }

  private static boolean isDuplicate(Sale sale, Sale earlier, Reading reading) {
    return Objects.equals(sale.id(), earlier.id())
        && reading.user(sale).equals(reading.user(earlier))
        && Duration.between(sale.time(), earlier.time()).abs().compareTo(DUPLICATE_MEMORY) <= 0;
  }

  /** With no ids, a loaded event and one equal record of the topic are the same event. */
  private boolean isMatchedByLoad(Entry entry) {
    return entry.loaded() && entries.contains(new Entry(entry.sale(), false));
  }
}
