package dev.footfall.history;

import dev.footfall.event.DuplicateRule;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.meta.ParsingRules;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the duplicates among one user's stored events. A job stores none, but they come from before
 * {@code event_id} was declared, and from backfills that overlap other history.
 */
record StoredDuplicates(DuplicateRule rule, String idReading) {
  /**
   * The keys of the rows that are duplicates. The events come newest first, and only those near one
   * another are held.
   */
  Set<ByteBuffer> among(Iterator<PastEvent> events) {
    Set<ByteBuffer> duplicates = new HashSet<>();
    Map<String, List<PastEvent>> open = new LinkedHashMap<>(16, 0.75f, true);
    while (events.hasNext()) {
      PastEvent event = events.next();
      String id = event.id();
      if (id != null) {
        open.computeIfAbsent(id, unused -> new ArrayList<>(1)).add(event);
        closeFarFrom(event.stored().event().time(), open, duplicates);
      }
    }
    open.values().forEach(copies -> judge(copies, duplicates));
    return duplicates;
  }

  private void closeFarFrom(
      long time, Map<String, List<PastEvent>> open, Set<ByteBuffer> duplicates) {
    for (Iterator<List<PastEvent>> eldest = open.values().iterator();
        eldest.hasNext();
        eldest.remove()) {
      List<PastEvent> copies = eldest.next();
      if (rule.repeats(time, copies.get(copies.size() - 1).stored().event().time())) {
        return;
      }
      judge(copies, duplicates);
    }
  }

  private void judge(List<PastEvent> copies, Set<ByteBuffer> duplicates) {
    if (copies.size() < 2) {
      return;
    }
    copies.sort(
        Comparator.comparing(
            event -> new EventCopies.Copy(event.stored(), event.stream()), EventCopies.FIRST_COME));
    long[] accepted = null;
    for (PastEvent copy : copies) {
      long[] after = ruleOf(copy).accept(copy.time(), accepted);
      if (after == null) {
        duplicates.add(ByteBuffer.wrap(copy.stored().key()));
      } else {
        accepted = after;
      }
    }
  }

  /** A job's verdict stands when the memory is changed later. */
  private DuplicateRule ruleOf(PastEvent event) {
    ParsingRules then = event.stream().reading();
    return then != null && then.id().equals(idReading) && !event.stream().backfilled()
        ? new DuplicateRule(Math.min(then.duplicateMillis(), rule.memoryMillis()))
        : rule;
  }
}
