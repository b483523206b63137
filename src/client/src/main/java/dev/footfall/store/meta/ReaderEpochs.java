package dev.footfall.store.meta;

import java.util.ArrayList;
import java.util.List;

/**
 * Records which start of a pipeline's job read which offsets of one partition. Each start begins a
 * reader epoch. The epoch replaces earlier ones from its first offset onwards, because the job's
 * restored state knows nothing of what was done with those records before.
 *
 * @param starts in ascending order of offset
 */
public record ReaderEpochs(List<Start> starts) {
  public static final ReaderEpochs NONE = new ReaderEpochs(List.of());

  private static final int MAX_STARTS = 1_000;

  /** The offset at which a task began to read, with an id that is unique across all pipelines. */
  public record Start(long offset, String id) {}

  public ReaderEpochs then(Start next) {
    List<Start> kept = new ArrayList<>(starts);
    kept.removeIf(start -> start.offset() >= next.offset());
    kept.add(next);
    return new ReaderEpochs(
        List.copyOf(kept.subList(Math.max(0, kept.size() - MAX_STARTS), kept.size())));
  }

  /**
   * Returns the id of the epoch that read the offset last, or an empty string if none is recorded.
   */
  public String idAt(long offset) {
    for (int i = starts.size() - 1; i >= 0; i--) {
      if (starts.get(i).offset() <= offset) {
        return starts.get(i).id();
      }
    }
    return "";
  }
}
