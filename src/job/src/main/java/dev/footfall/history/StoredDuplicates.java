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
 * Finds the duplicates among one user's stored events. A job does not store duplicates, but they
 * can come from before {@code event_id} was declared, and from backfills that overlap other
 * history.
 *
 * @param idSource the identifier of how the current event table reads {@code event_id}
 */
record StoredDuplicates(DuplicateRule rule, String idSource) {
  /**
   * Returns the row keys of the duplicates. The events must come newest first. An id's events are
   * kept in memory only while a further event could still be a duplicate of them.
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
    open.values().forEach(copies -> markDuplicates(copies, duplicates));
    return duplicates;
  }

  private void closeFarFrom(
      long time, Map<String, List<PastEvent>> open, Set<ByteBuffer> duplicates) {
    for (Iterator<List<PastEvent>> oldest = open.values().iterator();
        oldest.hasNext();
        oldest.remove()) {
      List<PastEvent> copies = oldest.next();
      if (rule.repeats(time, copies.get(copies.size() - 1).stored().event().time())) {
        return;
      }
      markDuplicates(copies, duplicates);
    }
  }

  private void markDuplicates(List<PastEvent> copies, Set<ByteBuffer> duplicates) {
    if (copies.size() < 2) {
      return;
    }
    copies.sort(
        Comparator.comparing(
            event -> new EventCopies.Copy(event.stored(), event.stream()), EventCopies.PRECEDENCE));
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

  /**
   * Returns the rule to apply to an event. If a job accepted the event under a shorter duplicate
   * memory, that memory applies, so raising the setting does not turn accepted events into
   * duplicates.
   */
  private DuplicateRule ruleOf(PastEvent event) {
    ParsingRules rules = event.stream().parsingRules();
    return rules != null && rules.id().equals(idSource) && !event.stream().backfilled()
        ? new DuplicateRule(Math.min(rules.duplicateMillis(), rule.memoryMillis()))
        : rule;
  }
}
