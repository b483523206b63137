package dev.footfall.lifecycle;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Records everything that a story has sent, backfilled and erased, and works out which events must
 * therefore count.
 */
final class ExpectedEvents {
  private static final Duration DUPLICATE_MEMORY = Duration.ofHours(24);

  private record Entry(Sale sale, boolean loaded) {}

  /** An erasure, with the number of entries that had arrived before it. */
  private record Erasure(Instant instant, int entries) {}

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Erasure> erasures = new HashMap<>();

  void sent(Sale sale) {
    entries.add(new Entry(sale, false));
  }

  /**
   * Records a backfilled sale. A backfill never contains a sale twice, and backfilling the same
   * sale again adds nothing.
   */
  void loaded(Sale sale) {
    if (!entries.contains(new Entry(sale, true))) {
      entries.add(new Entry(sale, true));
    }
  }

  void erased(String user, Instant instant) {
    erasures.put(user, new Erasure(instant, entries.size()));
  }

  /** Returns the events that must count when the records are parsed with these options. */
  List<Sale> events(ParsingOptions parsing) {
    List<Sale> accepted = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Sale sale = entries.get(i).sale();
      Erasure erasure = erasures.get(parsing.user(sale));
      boolean erased =
          erasure != null && (i < erasure.entries() || sale.time().isBefore(erasure.instant()));
      boolean repeated =
          parsing.hasId() && sale.id() != null
              ? accepted.stream().anyMatch(earlier -> isDuplicate(sale, earlier, parsing))
              : isMatchedByLoad(entries.get(i));
      if (!erased && !repeated) {
        accepted.add(sale);
      }
    }
    return accepted;
  }

  private static boolean isDuplicate(Sale sale, Sale earlier, ParsingOptions parsing) {
    return Objects.equals(sale.id(), earlier.id())
        && parsing.user(sale).equals(parsing.user(earlier))
        && Duration.between(sale.time(), earlier.time()).abs().compareTo(DUPLICATE_MEMORY) <= 0;
  }

  /**
   * Whether this is a backfilled sale that was also sent to the topic. Without ids, a backfilled
   * event and one equal record in the topic are the same event.
   */
  private boolean isMatchedByLoad(Entry entry) {
    return entry.loaded() && entries.contains(new Entry(entry.sale(), false));
  }
}
