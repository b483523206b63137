package dev.footfall.writer;

import dev.footfall.store.meta.MetaTable;
import java.util.List;
import java.util.UUID;

/**
 * The imports into one view that have begun and not ended. A bulk load stamps its cells long before
 * they show, and {@link ImportRenewer} must stay below those stamps.
 */
public final class OpenImports {
  private final MetaTable meta;
  private final String row;

  public OpenImports(MetaTable meta, String view) {
    this.meta = meta;
    row = "imports:" + view;
  }

  /** Records an import whose stamps will all be above this wall time, and returns its id. */
  public String begin(long now) {
    String id = UUID.randomUUID().toString();
    meta.write(row, id, now);
    return id;
  }

  public void end(String id) {
    meta.delete(row, List.of(id));
  }

  /** When the first of them began. One from before {@code since} is taken to have been killed. */
  long earliest(long since) {
    return meta.readRow(row, Long.class).values().stream()
        .mapToLong(MetaTable.Stored::value)
        .filter(began -> began >= since)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
