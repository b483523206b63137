package dev.footfall.writer;

import dev.footfall.store.meta.MetaTable;
import java.util.List;
import java.util.UUID;

/**
 * Records in the meta table which imports into a view are running. A bulk load chooses its cell
 * timestamp long before the cells become visible. {@link ImportRenewer} must use lower timestamps,
 * or the old values that it renews would hide the imported ones.
 */
public final class OpenImports {
  private final MetaTable meta;
  private final String row;

  public OpenImports(MetaTable meta, String view) {
    this.meta = meta;
    row = "imports:" + view;
  }

  /**
   * Records an import whose cell timestamps will all be higher than {@code now}, and returns its
   * id.
   */
  public String begin(long now) {
    String id = UUID.randomUUID().toString();
    meta.write(row, id, now);
    return id;
  }

  public void end(String id) {
    meta.delete(row, List.of(id));
  }

  /**
   * Returns the start time of the oldest running import, or {@link Long#MAX_VALUE} if there is
   * none. An import that started before {@code since} is assumed to have been killed.
   */
  long earliest(long since) {
    return meta.readRow(row, Long.class).values().stream()
        .mapToLong(MetaTable.Stored::value)
        .filter(began -> began >= since)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
