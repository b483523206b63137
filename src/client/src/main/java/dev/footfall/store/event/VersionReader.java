package dev.footfall.store.event;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.meta.StoredCatalog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Reads the table of keyed tables' versions. All keyed tables share it, so a key's rows may be of
 * several tables, and a {@link EventCopies.Selection} picks those of one. Streams must be closed.
 */
public final class VersionReader {
  private static final int FIRST_PAGE_ROWS = 8;
  private static final int MOST_PAGE_ROWS = 2_048;
  private static final int CONCURRENT_SCANS = 64;

  /** Fewer keys than this seldom share a region. */
  private static final int LEAST_BATCHED = 16;

  /** Asks for a key's versions at or before a time. */
  public record AsOf(String key, long time) {
    public static AsOf newest(String key) {
      return new AsOf(key, Long.MAX_VALUE);
    }
  }

  /**
   * The newest of the versions that were asked for, newest first. If it has a version, it has all
   * others of the same time.
   *
   * @param complete whether there are no older ones, which is always so if the list is empty
   */
  public record Newest(List<EventCopies.Copy> versions, boolean complete) {}

  private final TableReader table;
  private final EventReader rows;
  private final StoredCatalog catalog;

  public VersionReader(TableReader table, EventReader rows, StoredCatalog catalog) {
    this.table = table;
    this.rows = rows;
    this.catalog = catalog;
  }

  /**
   * Returns every version in the range, of all tables and streams, in the order of the row keys.
   */
  public Stream<StoredEvent> scan(KeyRange range) {
    return table
        .scan(range.scan().setCacheBlocks(false))
        .map(rows::decode)
        .flatMap(Optional::stream);
  }

  /** Returns the index rows of the keys that a user has ever owned. */
  public List<OwnerKey> ownedBy(String user) {
    try (Stream<Result> found = table.scan(OwnerKey.range(user).scan())) {
      return found.map(OwnerKey::in).flatMap(Optional::stream).toList();
    }
  }

  /**
   * Looks up several keys concurrently. The results are in the order of the questions.
   *
   * @param deadline gives the deadline of each round of calls
   */
  public List<Newest> find(
      List<AsOf> questions, EventCopies.Selection selection, Supplier<Deadline> deadline) {
    List<Search> searches = questions.stream().map(asOf -> new Search(asOf, selection)).toList();
    Deque<Search> open =
        new ArrayDeque<>(
            searches.size() < LEAST_BATCHED ? searches : startTogether(searches, deadline.get()));
    while (!open.isEmpty()) {
      List<Search> round = new ArrayList<>();
      while (!open.isEmpty() && round.size() < CONCURRENT_SCANS) {
        round.add(open.remove());
      }
      Deadline until = deadline.get();
      List<List<Result>> pages = table.read(round.stream().map(Search::nextPage).toList(), until);
      for (int i = 0; i < round.size(); i++) {
        if (!round.get(i).finishesWith(pages.get(i), catalog.until(until))) {
          open.add(round.get(i));
        }
      }
    }
    return searches.stream().map(search -> new Newest(search.found, search.complete)).toList();
  }

  /** Reads most searches' first pages in a few scans, and returns those that are not finished. */
  private List<Search> startTogether(List<Search> searches, Deadline deadline) {
    List<KeyRange> ranges = searches.stream().map(Search::unread).toList();
    Map<KeyRange, List<Result>> pages = table.firstPages(ranges, FIRST_PAGE_ROWS, deadline);
    StoredCatalog schemas = catalog.until(deadline);
    List<Search> open = new ArrayList<>();
    for (int i = 0; i < searches.size(); i++) {
      List<Result> page = pages.get(ranges.get(i));
      if (page == null || !searches.get(i).finishesWith(page, schemas)) {
        open.add(searches.get(i));
      }
    }
    return open;
  }

  /**
   * Reads one key's rows in growing pages, until it has seen all of the newest time that counts.
   */
  private final class Search {
    private final EventCopies.Selection selection;
    private final KeyRange range;
    private final List<StoredEvent> ofLastTime = new ArrayList<>();
    private final List<EventCopies.Copy> found = new ArrayList<>(1);
    private byte[] after;
    private int pageRows = FIRST_PAGE_ROWS;
    private boolean complete;

    Search(AsOf asOf, EventCopies.Selection selection) {
      this.selection = selection;
      range = EventKey.range(asOf.key());
      after = EventKey.justBefore(asOf.key(), asOf.time());
    }

    Scan nextPage() {
      return unread().scan().setLimit(pageRows);
    }

    KeyRange unread() {
      return new KeyRange(Bytes.add(after, new byte[1]), range.stop());
    }

    boolean finishesWith(List<Result> page, StoredCatalog schemas) {
      for (Result result : page) {
        after = result.getRow();
        rows.decode(result, schemas).ifPresent(this::add);
      }
      complete = page.size() < pageRows;
      if (complete) {
        closeTime();
      }
      pageRows = Math.min(MOST_PAGE_ROWS, 4 * pageRows);
      return complete || !found.isEmpty();
    }

    private void add(StoredEvent row) {
      if (!ofLastTime.isEmpty() && !row.hasSameUserAndTime(ofLastTime.get(0))) {
        closeTime();
      }
      ofLastTime.add(row);
    }

    private void closeTime() {
      found.addAll(EventCopies.versions(ofLastTime, selection));
      ofLastTime.clear();
    }
  }
}
