package dev.footfall.serving;

import dev.footfall.client.Status;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.feature.RequestView;
import dev.footfall.history.PastEvent;
import dev.footfall.history.VersionDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.serving.Answer.InputRow;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.event.VersionReader.AsOf;
import dev.footfall.store.event.VersionReader.Newest;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.UnreadableDataException;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.TableKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a keyed table's rows from its stored versions. If an upgrade has since dropped the table or
 * changed its key, nothing is read, and each value is NULL and {@link Status#FILLING}.
 */
final class KeyedTableInput implements StoredInput {
  /**
   * The table's metadata at one moment.
   *
   * @param installed whether the pipeline still has the table, and its job has begun to store it
   */
  private record Snapshot(
      KeyedHistory versions, boolean installed, Erasures erasures, long currentAt) {}

  private static final Optional<Newest> NO_VERSION = Optional.of(new Newest(List.of(), true));

  private final Reads reads;
  private final RequestView.Input input;
  private final EventTable table;
  private final TableKey key;
  private final int[] cells;
  private final RefreshingValue<Snapshot> snapshot;
  private volatile Erasures erasures = Erasures.NONE;

  KeyedTableInput(Reads reads, RequestView.Input input, EventTable table, TableKey key) {
    this.reads = reads;
    this.input = input;
    this.table = table;
    this.key = key;
    cells = input.columns().stream().mapToInt(column -> table.indexOf(column.name())).toArray();
    snapshot = reads.metadata(this::load);
  }

  @Override
  public void refresh() {
    snapshot.refresh();
  }

  @Override
  public void warmUp(Deadline deadline) {
    List<String> anyKey = Collections.nCopies(input.keys().size(), "0");
    var unused = open().start(List.of(anyKey), System.currentTimeMillis(), deadline).get();
  }

  @Override
  public Reader open() {
    VersionDecoder decoder = new VersionDecoder(table, reads.store().settings(), reads.userCode());
    return (keys, now, deadline) -> start(decoder, keys, now, deadline);
  }

  private Snapshot load() {
    StoredCatalog catalog = reads.store().catalog();
    KeyedHistory versions =
        KeyedHistory.asRead(catalog.histories().of(key), catalog)
            .withLoads(catalog.histories().streams());
    boolean declared =
        catalog
            .manifest(key.pipeline())
            .flatMap(manifest -> manifest.table(key.table()))
            .filter(installed -> installed.key().equals(table.keyIdentifier()))
            .isPresent();
    Erasures latest = reads.store().erasures().read(erasures);
    erasures = latest;
    long currentAt =
        catalog.latestHeartbeats(key.pipeline()).stream()
            .filter(heartbeat -> heartbeat.table() == key.table())
            .mapToLong(Heartbeat::currentAt)
            .min()
            .orElse(0);
    return new Snapshot(
        versions, declared && !versions.history().streams().isEmpty(), latest, currentAt);
  }

  private Supplier<List<InputRow>> start(
      VersionDecoder decoder, List<List<String>> keys, long now, Deadline deadline) {
    Snapshot current = reads.store().await(snapshot.get(), deadline);
    if (!current.installed()) {
      return () -> keys.stream().map(each -> blank(current, each, Status.FILLING)).toList();
    }
    // At an instant, a table holds the versions from before that instant.
    List<AsOf> questions =
        keys.stream()
            .filter(Limits::fitsKeys)
            .map(each -> new AsOf(ViewKey.of(each.toArray()), now - 1))
            .toList();
    CompletableFuture<List<Optional<Newest>>> reply =
        CompletableFuture.supplyAsync(() -> find(current, questions, deadline), reads.threads());
    boolean stale = current.currentAt() < now - reads.staleAfter();
    return () -> {
      Iterator<Optional<Newest>> found = reads.store().await(reply, deadline).iterator();
      List<InputRow> rows = new ArrayList<>(keys.size());
      for (List<String> each : keys) {
        rows.add(
            (Limits.fitsKeys(each) ? found.next() : NO_VERSION)
                .map(newest -> row(decoder, current, each, newest.versions(), stale))
                .orElseGet(() -> blank(current, each, Status.UNREADABLE)));
      }
      return rows;
    };
  }

  /** Gives nothing for a key with a damaged version, which it finds by halving the batch. */
  private List<Optional<Newest>> find(Snapshot current, List<AsOf> questions, Deadline deadline) {
    try {
      return reads.store().versions().find(questions, current.versions(), () -> deadline).stream()
          .map(Optional::of)
          .toList();
    } catch (UnreadableDataException
        | IllegalArgumentException
        | IndexOutOfBoundsException damaged) {
      int half = questions.size() / 2;
      return half == 0
          ? List.of(Optional.empty())
          : Stream.of(questions.subList(0, half), questions.subList(half, questions.size()))
              .flatMap(part -> find(current, part, deadline).stream())
              .toList();
    }
  }

  private InputRow row(
      VersionDecoder decoder,
      Snapshot current,
      List<String> rowKey,
      List<EventCopies.Copy> newestFirst,
      boolean stale) {
    PastEvent version =
        newestFirst.isEmpty()
            ? null
            : decoder.decode(newestFirst.get(0), current.versions().history(), current.erasures());
    if (version == null || version.stored().isDeletion()) {
      return blank(current, rowKey, stale ? Status.STALE : Status.UNKNOWN);
    }
    EventRow row = version.row();
    @Nullable Object[] values = new Object[cells.length];
    Status[] statuses = new Status[cells.length];
    for (int i = 0; i < cells.length; i++) {
      values[i] = row == null ? null : row.cells()[cells[i]];
      if (stale) {
        statuses[i] = Status.STALE;
      } else if (row == null || decoder.lacks(version, cells[i])) {
        statuses[i] = Status.INCOMPLETE;
      } else {
        statuses[i] = values[i] == null ? Status.NULL : Status.PRESENT;
      }
    }
    long versionTime = version.stored().event().time();
    return new InputRow(input, rowKey, values, statuses, versionTime, current.currentAt());
  }

  private InputRow blank(Snapshot current, List<String> rowKey, Status status) {
    Status[] statuses = new Status[cells.length];
    Arrays.fill(statuses, status);
    return new InputRow(
        input, rowKey, new Object[cells.length], statuses, Answer.NO_ROW, current.currentAt());
  }
}
