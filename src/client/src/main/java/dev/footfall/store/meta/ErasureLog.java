package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The erasures in the meta table. Each entry is a cell named by its sequence number, in the row
 * {@code erasures:<number / 100>}. A counter says which is the last, so a reader fetches only the
 * rows with news.
 *
 * <p>Layout 1 has all hashes in one row, with a version that changes with them. They stay there,
 * and are read again only when that version changes.
 */
public final class ErasureLog {
  private static final String ENTRIES = "erasures:";
  private static final int ENTRIES_A_ROW = 100;
  private static final String LAST = "last-erasure";
  private static final String UNDER_WAY = "erasing";
  private static final String LAYOUT_1_INSTANTS = "erasures";
  private static final String LAYOUT_1_VERSION = "erasures-version";

  private final MetaTable meta;

  public ErasureLog(MetaTable meta) {
    this.meta = meta;
  }

  /** Returns {@code known} itself if nothing has changed. */
  public Erasures read(Erasures known) {
    long last = number(LAST);
    long version = number(LAYOUT_1_VERSION);
    if (last == known.sequence() && version == known.layout1Version()) {
      return known;
    }
    List<Erasure> news = entries(known.sequence(), last);
    if (version != known.layout1Version()) {
      news.addAll(layout1Entries());
    }
    return known.with(
        news,
        last,
        version,
        meta.readRow(UNDER_WAY, String.class).values().stream()
            .map(MetaTable.Stored::value)
            .collect(Collectors.toSet()));
  }

  /** Every entry that says something, those of layout 1 included. */
  public Set<Erasure> entries() {
    return Stream.concat(layout1Entries().stream(), entries(0, number(LAST)).stream())
        .filter(entry -> !entry.isEmpty())
        .collect(Collectors.toSet());
  }

  /**
   * Records the erasure, and returns its instant, which is a few seconds ahead.
   *
   * @param fields those from which the pipelines read their users
   */
  public long begin(String user, Aliases aliases, Set<UserField> fields) {
    Set<String> hashes = aliases.hashesWith(user);
    Set<String> views = aliases.keys().stream().map(Aliases.Key::view).collect(Collectors.toSet());
    boolean oldReaders = hasLayout1Readers();
    meta.write(UNDER_WAY, Erasures.hash(user), user);
    long instant;
    do {
      instant = System.currentTimeMillis() + Erasures.NOTICE.toMillis();
      append(new Erasure(hashes, instant, views, fields));
      if (oldReaders) {
        meta.write(LAYOUT_1_INSTANTS, Erasures.hash(user), instant);
        announceToLayout1();
      }
    } while (instant - System.currentTimeMillis() <= Erasures.TRUSTED.toMillis());
    return instant;
  }

  /** Leaves only the hashes on record. */
  public void finish(String user) {
    meta.delete(UNDER_WAY, List.of(Erasures.hash(user)));
    append(Erasure.ofFields(Set.of()));
    if (hasLayout1Readers()) {
      announceToLayout1();
    }
  }

  /** Adds an entry. A number is taken only when all lower ones are, so a reader misses none. */
  public void append(Erasure entry) {
    long number = number(LAST) + 1;
    while (!meta.replace(ENTRIES + number / ENTRIES_A_ROW, Long.toString(number), null, entry)) {
      number++;
    }
    MetaTable.Stored<Long> last;
    do {
      last = meta.read(StoredCatalog.CATALOG, LAST, Long.class).orElse(null);
    } while ((last == null || last.value() < number)
        && !meta.replace(StoredCatalog.CATALOG, LAST, last, number));
  }

  private List<Erasure> entries(long after, long last) {
    List<Erasure> entries = new ArrayList<>();
    for (long row = (after + 1) / ENTRIES_A_ROW; row <= last / ENTRIES_A_ROW; row++) {
      meta.readRow(ENTRIES + row, Erasure.class)
          .forEach(
              (number, stored) -> {
                if (Long.parseLong(number) > after) {
                  entries.add(stored.value());
                }
              });
    }
    return entries;
  }

  private List<Erasure> layout1Entries() {
    return meta.readRow(LAYOUT_1_INSTANTS, Long.class).entrySet().stream()
        .map(
            cell -> new Erasure(Set.of(cell.getKey()), cell.getValue().value(), Set.of(), Set.of()))
        .toList();
  }

  /** A pipeline that has not been upgraded may have a job that reads only the older form. */
  private boolean hasLayout1Readers() {
    return meta.read(StoredCatalog.CATALOG, StoredCatalog.CLAIMS, OwnershipRegistry.class).stream()
        .flatMap(stored -> stored.value().claims().stream())
        .anyMatch(claim -> !claim.isImport() && claim.isOfLayoutOne());
  }

  private void announceToLayout1() {
    meta.write(StoredCatalog.CATALOG, LAYOUT_1_VERSION, ThreadLocalRandom.current().nextLong() | 1);
  }

  private long number(String qualifier) {
    return meta.read(StoredCatalog.CATALOG, qualifier, Long.class)
        .map(MetaTable.Stored::value)
        .orElse(0L);
  }
}
