package dev.footfall.serving;

import dev.footfall.client.Status;
import dev.footfall.event.Limits;
import dev.footfall.feature.Feature;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.Manifest.ViewManifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.serving.Answer.InputRow;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.mirror.ServingLookup;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.store.profile.StatusRule;
import dev.footfall.store.profile.StatusRule.Outcome;
import dev.footfall.store.profile.ViewSnapshot;
import dev.footfall.window.ViewWindows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Reads the features that a request view needs from a stored view. A feature that an upgrade has
 * since dropped or changed is not read, because its cells mean something else: it is NULL, and
 * {@link Status#FILLING}.
 */
final class StoredViewInput implements StoredInput {
  /**
   * How to read the view under one snapshot of its metadata.
   *
   * @param places for each of the input's columns, its index in a row that is read, or -1
   * @param readAt the {@link System#nanoTime} before the snapshot was read
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Plan(
      ViewSnapshot snapshot,
      ProfileRows rows,
      ServingLookup lookup,
      int[] places,
      int found,
      long currentAt,
      long readAt) {
    boolean isYoungerThan(Duration age) {
      return System.nanoTime() - readAt < age.toNanos();
    }
  }

  private static final int WARMING_KEYS = 64;

  private final Reads reads;
  private final RequestView.Input input;
  private final View view;
  private final ViewManifest stored;
  private final TableName table;
  private final RefreshingValue<Plan> plan;
  private volatile @Nullable Plan lastWhole;

  StoredViewInput(Reads reads, RequestView.Input input, View view, ViewManifest stored) {
    this.reads = reads;
    this.input = input;
    this.view = view.withOnly(input.columnNames());
    this.stored = stored;
    table = reads.store().names().view(view.name());
    plan = reads.metadata(this::load);
  }

  @Override
  public void refresh() {
    plan.refresh();
  }

  @Override
  public void warmUp(Deadline deadline) {
    List<List<String>> keys =
        IntStream.range(0, WARMING_KEYS)
            .mapToObj(i -> Collections.nCopies(input.keys().size(), Integer.toString(i)))
            .toList();
    ProfileRows rows = reads.store().await(plan.get(), deadline).rows();
    // The mirror would keep these reads from HBase, which must be ready for a fallback.
    ProfileLookup lookup = reads.store().lookup(table, rows, deadline.left());
    var unused = reads.store().await(lookup.findAsync(keys), deadline).get();
  }

  @Override
  public Reader open() {
    boolean readsKey =
        view.features().stream()
            .map(Feature::value)
            .anyMatch(value -> value.cells().anyMatch(cell -> cell < view.keys().size()));
    // The meta table has the other features' values over no events.
    Function<List<String>, @Nullable Object[]> overNoEvents =
        readsKey
            ? ViewWindows.keysOverNoEvents(view, reads.userCode())
            : key -> new Object[view.features().size()];
    return (keys, now, deadline) -> start(keys, now, deadline, overNoEvents);
  }

  private Supplier<List<InputRow>> start(
      List<List<String>> keys,
      long now,
      Deadline deadline,
      Function<List<String>, @Nullable Object[]> overNoEvents) {
    Plan current = usable(deadline);
    Supplier<List<Found>> reply = find(current, keys, deadline);
    return () -> {
      List<Found> found = reply.get();
      // A slow read may have met the cells of an upgrade that began after the snapshot.
      if (!current.isYoungerThan(ColumnOwnership.MAX_AGE)
          && !Arrays.equals(current.places(), usable(deadline).places())) {
        return start(keys, now, deadline, overNoEvents).get();
      }
      StatusRule rule = new StatusRule(current.snapshot(), now - reads.staleAfter());
      List<InputRow> rows = new ArrayList<>(keys.size());
      found.forEach(each -> rows.add(row(current, rule, each, overNoEvents)));
      return rows;
    };
  }

  private Plan load() {
    long readAt = System.nanoTime();
    ViewSnapshot snapshot = reads.store().snapshot(view.schema());
    List<Column> held =
        input.columns().stream().filter(column -> snapshot.holds(stored, column)).toList();
    ProfileRows rows = snapshot.rows(new ViewSchema(view.name(), view.keys(), held));
    Plan loaded =
        new Plan(
            snapshot,
            rows,
            reads.store().servingLookup(reads.mirror(), snapshot, rows),
            input.columns().stream().mapToInt(held::indexOf).toArray(),
            held.size(),
            held.stream().mapToLong(column -> snapshot.currentAt(column.name())).min().orElse(0),
            readAt);
    if (held.size() == input.columns().size()) {
      lastWhole = loaded;
    }
    return loaded;
  }

  /**
   * No job writes an upgrade's cells while a snapshot from before it may be in use. That usually
   * leaves time to compile the new definitions, so that no answer lacks a feature.
   */
  private Plan usable(Deadline deadline) {
    CompletableFuture<Plan> newest = plan.get();
    Plan whole = lastWhole;
    return whole != null && whole.isYoungerThan(ColumnOwnership.MAX_AGE)
        ? whole
        : reads.store().await(newest, deadline);
  }

  private Supplier<List<Found>> find(Plan current, List<List<String>> keys, Deadline deadline) {

    List<List<String>> asked =
        current.found() == 0 ? List.of() : keys.stream().filter(Limits::fitsKeys).toList();
    if (asked.isEmpty()) {
      return () -> keys.stream().map(current.rows()::absent).toList();
    }
    CompletableFuture<Supplier<List<Found>>> reply = current.lookup().find(asked, deadline);
    return () -> {
      List<Found> found = reads.store().await(reply, deadline).get();
      if (found.size() == keys.size()) {
        return found;
      }
      Iterator<Found> next = found.iterator();
      return keys.stream()
          .map(key -> Limits.fitsKeys(key) ? next.next() : current.rows().absent(key))
          .toList();
    };
  }

  /** This is the per-request path. */
  private InputRow row(
      Plan current,
      StatusRule rule,
      Found found,
      Function<List<String>, @Nullable Object[]> overNoEvents) {
    List<String> key = found.profile().key();
    @Nullable Object[] values = new Object[current.places().length];
    Status[] statuses = new Status[values.length];
    @Nullable Object[] computed = found.notComputed().isEmpty() ? values : overNoEvents.apply(key);
    for (int i = 0; i < values.length; i++) {
      int place = current.places()[i];
      String qualifier = input.columns().get(i).name();
      Outcome outcome = place < 0 ? Outcome.FILLING : rule.of(qualifier, found, place);
      if (outcome == Outcome.NOT_COMPUTED) {
        values[i] = computed[i];
        outcome = rule.ofComputed(qualifier, found, place);
      } else if (place >= 0) {
        values[i] = found.profile().values()[place];
      }
      statuses[i] = Status.valueOf(outcome.name());
    }
    long asOf = found.hasRow() ? found.profile().asOf() : Answer.NO_ROW;
    return new InputRow(input, key, values, statuses, asOf, current.currentAt());
  }
}
