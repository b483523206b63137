package dev.footfall.store.meta;

import java.util.ArrayList;
import java.util.List;

/**
 * Which start of a pipeline's job read which offsets of one partition. A start takes over all the
 * offsets from its first, since its state holds nothing of what was done with them before.
 *
 * @param starts ascending by offset
 */
public record ReaderEpochs(List<Start> starts) {
  public static final ReaderEpochs NONE = new ReaderEpochs(List.of());

  private static final int MOST_STARTS = 1_000;

  /** A task began to read at an offset. No other start, of any pipeline, has its id. */
  public record Start(long offset, String id) {}

  public ReaderEpochs then(Start next) {
    List<Start> kept = new ArrayList<>(starts);
    kept.removeIf(start -> start.offset() >= next.offset());
    kept.add(next);
    return new ReaderEpochs(
        List.copyOf(kept.subList(Math.max(0, kept.size() - MOST_STARTS), kept.size())));
  }

  /** The id of the start whose verdict on the offset stands; empty if none is on record. */
  public String idAt(long offset) {
    for (int i = starts.size() - 1; i >= 0; i--) {
      if (starts.get(i).offset() <= offset) {
        return starts.get(i).id();
      }
    }
    return "";
  }
}
