package dev.footfall.store.meta;

import dev.footfall.schema.UserField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads and appends to the log of erasures in the meta table. Each entry is a cell named by its
 * sequence number, in the row {@code erasures:<number / 100>}. A counter holds the last number, so
 * a reader fetches only the rows that have new entries.
 *
 * <p>Layout 1 keeps all the hashes in one row, and has a version cell that changes whenever they
 * do. Those hashes stay in that row, and are read again only when the version changes.
 */
public final class ErasureLog {
  private static final String ENTRIES = "erasures:";
  private static final int ENTRIES_PER_ROW = 100;
  private static final String LAST = "last-erasure";
  private static final String IN_PROGRESS = "erasing";
  private static final String LAYOUT_1_INSTANTS = "erasures";
  private static final String LAYOUT_1_VERSION = "erasures-version";

  private final MetaTable meta;

  public ErasureLog(MetaTable meta) {
    this.meta = meta;
  }

  /** Reads all the erasures. */
  public Erasures read() {
    return read(Erasures.NONE);
  }

  /**
   * Brings a copy of the erasures up to date. Returns {@code known} itself if nothing has changed.
   */
  public Erasures read(Erasures known) {
    long last = number(LAST);
    long version = number(LAYOUT_1_VERSION);
    if (last == known.sequence() && version == known.layout1Version()) {
      return known;
    }
    List<Erasure> newEntries = entries(known.sequence(), last);
    if (version != known.layout1Version()) {
      newEntries.addAll(layout1Entries());
    }
    return known.with(
        newEntries, last, version, new HashSet<>(meta.values(IN_PROGRESS, String.class)));
  }

  /** Returns every entry that is not empty, including those of layout 1. */
  public Set<Erasure> entries() {
    return Stream.concat(layout1Entries().stream(), entries(0, number(LAST)).stream())
        .filter(entry -> !entry.isEmpty())
        .collect(Collectors.toSet());
  }

  /**
   * Records an erasure and returns its time. That time is a few seconds in the future, so that
   * every running job learns of the erasure before it takes effect.
   *
   * @param fields the record fields from which the pipelines read the user
   */
  public long begin(String user, Aliases aliases, Set<UserField> fields) {
    Set<String> hashes = aliases.hashesWith(user);
    Set<String> views = aliases.keys().stream().map(Aliases.Key::view).collect(Collectors.toSet());
    boolean oldReaders = hasLayout1Readers();
    meta.write(IN_PROGRESS, Erasures.hash(user), user);
    long instant;
    do {
      instant = System.currentTimeMillis() + Erasures.NOTICE.toMillis();
      append(new Erasure(hashes, instant, views, fields));
      if (oldReaders) {
        meta.write(LAYOUT_1_INSTANTS, Erasures.hash(user), instant);
        announceToLayout1();
      }
    } while (instant - System.currentTimeMillis() <= Erasures.MAX_AGE.toMillis());
    return instant;
  }

  /**
   * Returns the time of the user's first erasure that an earlier copy lacks, or {@link
   * Long#MIN_VALUE} if there is none.
   */
  public long firstSince(Erasures earlier, String user) {
    return entries(earlier.sequence(), number(LAST)).stream()
        .filter(entry -> entry.hashes().contains(Erasures.hash(user)))
        .mapToLong(Erasure::instant)
        .findFirst()
        .orElse(Long.MIN_VALUE);
  }

  /** Ends an erasure by deleting the user's id from the meta table. Only the hashes remain. */
  public void finish(String user) {
    meta.delete(IN_PROGRESS, List.of(Erasures.hash(user)));
    append(Erasure.ofFields(Set.of()));
    if (hasLayout1Readers()) {
      announceToLayout1();
    }
  }

  /**
   * Adds an entry. It takes a number only when all lower numbers are taken, so that a reader never
   * misses an entry.
   */
  public void append(Erasure entry) {
    long number = number(LAST) + 1;
    while (!meta.replace(ENTRIES + number / ENTRIES_PER_ROW, Long.toString(number), null, entry)) {
      number++;
    }
    MetaTable.Stored<Long> last;
    do {
      last = meta.read(StoredCatalog.CATALOG, LAST, Long.class).orElse(null);
    } while ((last == null || last.value() < number)
        && !meta.replace(StoredCatalog.CATALOG, LAST, last, number));
  }

  private List<Erasure> entries(long after, long last) {
    Map<Long, Erasure> entries = new TreeMap<>();
    for (long row = (after + 1) / ENTRIES_PER_ROW; row <= last / ENTRIES_PER_ROW; row++) {
      meta.readRow(ENTRIES + row, Erasure.class)
          .forEach(
              (number, stored) -> {
                if (Long.parseLong(number) > after) {
                  entries.put(Long.parseLong(number), stored.value());
                }
              });
    }
    return new ArrayList<>(entries.values());
  }

  private List<Erasure> layout1Entries() {
    return meta.readRow(LAYOUT_1_INSTANTS, Long.class).entrySet().stream()
        .map(
            cell -> new Erasure(Set.of(cell.getKey()), cell.getValue().value(), Set.of(), Set.of()))
        .toList();
  }

  /** Whether some pipeline has not been upgraded, so that its job may read only layout 1. */
  private boolean hasLayout1Readers() {
    return meta.value(StoredCatalog.CATALOG, StoredCatalog.CLAIMS, OwnershipRegistry.class).stream()
        .flatMap(registry -> registry.claims().stream())
        .anyMatch(owner -> !owner.isImport() && owner.isOfLayoutOne());
  }

  private void announceToLayout1() {
    meta.write(StoredCatalog.CATALOG, LAYOUT_1_VERSION, ThreadLocalRandom.current().nextLong() | 1);
  }

  private long number(String qualifier) {
    return meta.value(StoredCatalog.CATALOG, qualifier, Long.class).orElse(0L);
  }
}
