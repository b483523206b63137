package dev.footfall.store.meta;

import dev.footfall.store.meta.MetaTable.Stored;

/**
 * Records in the meta table when old versions of keyed tables were removed, and up to what time.
 */
public final class VersionSweeps {
  private static final String SWEEPS = "version-sweeps";
  private static final String REMOVED = "versions-removed";

  private final MetaTable meta;

  VersionSweeps(MetaTable meta) {
    this.meta = meta;
  }

  /** Returns when the pipeline last swept one part of the table of versions, or 0. */
  public long sweptAt(String pipeline, int part) {
    return meta.value(SWEEPS, part + " " + pipeline, Long.class).orElse(0L);
  }

  public void recordSweep(String pipeline, int part, long time) {
    meta.write(SWEEPS, part + " " + pipeline, time);
  }

  /** Records, before it is removed, that a version of the stream held until this version time. */
  public void recordRemoval(int stream, long until) {
    String cell = Integer.toString(stream);
    Stored<Long> before;
    do {
      before = meta.read(REMOVED, cell, Long.class).orElse(null);
    } while ((before == null || before.value() < until)
        && !meta.replace(REMOVED, cell, before, until));
  }

  /**
   * Returns the latest version time until which a removed version of the history held, or {@link
   * Long#MIN_VALUE}. The stored versions show the table as it was at any later time.
   */
  public long removedUntil(History history) {
    if (!history.keyed()) {
      return Long.MIN_VALUE;
    }
    return meta.readRow(REMOVED, Long.class).entrySet().stream()
        .filter(cell -> history.stream(Integer.parseInt(cell.getKey())).isPresent())
        .mapToLong(cell -> cell.getValue().value())
        .max()
        .orElse(Long.MIN_VALUE);
  }
}
