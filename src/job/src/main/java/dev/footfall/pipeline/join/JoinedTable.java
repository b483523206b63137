package dev.footfall.pipeline.join;

import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Version;
import dev.footfall.format.EventDecoder;
import dev.footfall.pipeline.runtime.ErasedVersions;
import dev.footfall.pipeline.runtime.IncompleteVersions;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.state.RowScan;
import dev.footfall.pipeline.state.RowState;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.window.page.PageSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/** The versions of one keyed table in one join task. This is the per-event path. */
final class JoinedTable {
  private static final long HOUR = TimeUnit.HOURS.toMillis(1);

  private final EventTable table;
  private final List<Column> columns;
  private final EventDecoder decoder;
  private final VersionTrees trees;
  private final IncompleteVersions incomplete;
  private final RowScan scan;
  private final long retentionMillis;
  private final Counter late;
  private final RecentLookups lookups = new RecentLookups();
  private final ByteWriter bytes = new ByteWriter();
  private Erasures erasures = Erasures.NONE;

  JoinedTable(
      EventTable table,
      EventDecoder decoder,
      RowState state,
      IncompleteVersions incomplete,
      long retentionMillis,
      Counter late) {
    this.table = table;
    this.decoder = decoder;
    this.retentionMillis = retentionMillis;
    this.late = late;
    this.incomplete = incomplete;
    columns = table.columns();
    trees = new VersionTrees(state);
    scan = new RowScan(state, this::tidy);
  }

  RowScan scan() {
    return scan;
  }

  IncompleteVersions incomplete() {
    return incomplete;
  }

  void flush() {
    trees.flush();
  }

  void erase(Erasures now) {
    erasures = now;
    incomplete.erase(now);
    if (ErasedVersions.mayHaveOwners(table)) {
      scan.hurry();
    }
  }

  /** Adds a version, and returns it with its final time and all its columns. */
  Event add(JoinInput.Version received, long wall) {
    Event version = Objects.requireNonNull(received.evaluated().event());
    PageSet tree = trees.open(version.user());
    if (Objects.requireNonNull(version.version()).dependsOnPrevious()) {
      VersionTrees.Entry newest = trees.newest(tree);
      version = incomplete.stored().timed(version, newest == null ? null : newest.order());
      if (!Objects.requireNonNull(version.version()).unchanged().isEmpty()) {
        VersionTrees.Entry previous = trees.from(tree, version.order(), any -> true);
        version =
            incomplete.completed(
                version, values(previous), previous == null ? null : previous.order());
      }
    }

    Version its = Objects.requireNonNull(version.version());
    JoinedVersion entry =
        new JoinedVersion(
            received.appendedAt(),
            wall / HOUR,
            its.owner(),
            ErasedVersions.knownSince(version, received.evaluated().waitingSince()),
            its.deleted() ? new byte[0] : encode(version));
    long asked = lookups.latest(version.user());
    boolean mayBeLate = asked >= version.time();
    byte[] before = mayBeLate ? cellsAt(tree, asked) : null;
    store(tree, version.order(), entry, wall);
    if (mayBeLate && !Arrays.equals(before, cellsAt(tree, asked))) {
      late.inc();
    }
    return version;
  }

  /** Returns what an event sees now, or what it saw with the columns that the join has gained. */
  JoinedRow lookUp(Join join, String key, JoinInput.Lookup event) {
    JoinedRow seen = event.joined().get(join.id());
    byte[] order = seen == null ? null : seen.order();
    PageSet tree = trees.open(key);
    if (seen != null && order != null) {
      // Each copy of a record that was sent twice has the same columns.
      VersionTrees.Entry found = trees.from(tree, order, any -> true);
      JoinedRow whole =
          found == null || Version.timeOf(found.order()) != Version.timeOf(order)
              ? JoinedRow.NONE
              : row(join, found);
      return whole.order() == null ? seen : whole;
    }

    long time = event.evaluated().time();
    lookups.add(key, time);
    return row(
        join,
        trees.at(
            tree,
            time,
            entry -> ByteReader.of(entry.value()).readUnsigned() <= event.appendedAt()));
  }

  private JoinedRow row(Join join, VersionTrees.@Nullable Entry entry) {
    if (entry == null) {
      return JoinedRow.NONE;
    }
    JoinedVersion version = JoinedVersion.read(entry.value());
    return version.deleted() || isErased(version)
        ? JoinedRow.NONE
        : JoinedRow.of(join, entry.order(), decode(version));
  }

  private byte[] cellsAt(PageSet tree, long time) {
    VersionTrees.Entry entry = trees.at(tree, time, any -> true);
    return entry == null ? new byte[0] : JoinedVersion.read(entry.value()).cells();
  }

  /** A computed column that throws for a stored version is NULL, as are the others then. */
  private byte[] encode(Event version) {
    @Nullable Object[] computed =
        !table.computed().isEmpty() && decoder.decode(version) instanceof EventRow row
            ? row.cells()
            : null;
    bytes.clear();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      ValueCodec.writeNullable(
          column.type(),
          computed == null ? version.values().get(column.name()) : computed[i],
          bytes);
    }
    return bytes.toArray();
  }

  private @Nullable Object[] decode(JoinedVersion version) {
    @Nullable Object[] cells = new Object[columns.size()];
    ByteReader in = ByteReader.of(version.cells());
    for (int i = 0; in.hasMore(); i++) {
      cells[i] = ValueCodec.readNullable(columns.get(i).type(), in);
    }
    return cells;
  }

  private Map<String, Object> values(VersionTrees.@Nullable Entry entry) {
    Map<String, Object> values = new HashMap<>();
    @Nullable Object[] cells =
        entry == null ? new Object[0] : decode(JoinedVersion.read(entry.value()));
    for (int i = 0; i < cells.length; i++) {
      Object cell = cells[i];
      if (cell != null) {
        values.put(columns.get(i).name(), cell);
      }
    }
    return values;
  }

  private boolean isErased(JoinedVersion version) {
    return ErasedVersions.covers(erasures, version.owner(), version.knownSince());
  }

  private void store(PageSet tree, byte[] order, JoinedVersion version, long wall) {
    if (!isErased(version)) {
      trees.put(tree, order, version.write(bytes.clear()), wall);
    } else if (ErasedVersions.isInKey(table, tree.key(), version.owner())) {
      trees.put(tree, order, null, wall);
    } else {
      trees.put(tree, order, version.erased().write(bytes.clear()), wall);
    }
  }

  /** Removes a key's erased versions, and those that were superseded before the retention. */
  private void tidy(String name) {
    String key = VersionTrees.keyOf(name);
    if (key == null) {
      return;
    }
    long wall = System.currentTimeMillis();
    PageSet tree = trees.open(key);
    boolean[] expired = {false};
    trees.forEach(
        tree,
        entry -> {
          JoinedVersion version = JoinedVersion.read(entry.value());
          boolean old = wall - (version.addedHour() + 1) * HOUR > retentionMillis;
          if (expired[0] || (old && version.deleted())) {
            trees.put(tree, entry.order(), null, wall);
          } else if (isErased(version)) {
            store(tree, entry.order(), version, wall);
          }
          expired[0] |= old;
        });
  }
}
