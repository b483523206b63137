package dev.footfall.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/**
 * The erasures in the meta table. A version changes with them, so that asking for news is cheap.
 */
public final class ErasureLog {
  private static final String INSTANTS = "erasures";
  private static final String UNDER_WAY = "erasing";
  private static final String VERSION = "erasures-version";

  private final MetaTable meta;

  ErasureLog(MetaTable meta) {
    this.meta = meta;
  }

  /** Returns {@code known} itself if nothing has changed. */
  public Erasures read(Erasures known) {
    long version =
        meta.read(StoredCatalog.CATALOG, VERSION, Long.class)
            .map(MetaTable.Stored::value)
            .orElse(0L);
    if (version == known.version()) {
      return known;
    }
    Map<String, Long> instants = new HashMap<>();
    meta.readRow(INSTANTS, Long.class)
        .forEach((hash, stored) -> instants.put(hash, stored.value()));
    return new Erasures(
        version,
        instants,
        instants.values().stream().reduce(Long.MIN_VALUE, Math::max),
        meta.readRow(UNDER_WAY, String.class).values().stream()
            .map(MetaTable.Stored::value)
            .collect(Collectors.toSet()));
  }

  /** Records the erasure, and returns its instant, which is a few seconds ahead. */
  public long begin(String user) {
    meta.write(UNDER_WAY, Erasures.hash(user), user);
    long instant;
    do {
      instant = System.currentTimeMillis() + Erasures.NOTICE.toMillis();
      meta.write(INSTANTS, Erasures.hash(user), instant);
      announce();
    } while (instant - System.currentTimeMillis() <= Erasures.TRUSTED.toMillis());
    return instant;
  }

  /** Leaves only the hash on record. */
  public void finish(String user) {
    meta.delete(UNDER_WAY, List.of(Erasures.hash(user)));
    announce();
  }

  private void announce() {
    meta.write(StoredCatalog.CATALOG, VERSION, ThreadLocalRandom.current().nextLong() | 1);
  }
}
