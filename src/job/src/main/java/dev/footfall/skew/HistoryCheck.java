package dev.footfall.skew;

import dev.footfall.event.Limits;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.event.KeyedHistory;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges reads against a pipeline's history. It never reads a view's table. */
final class HistoryCheck {
  /** A server learns only after a moment that a feature has begun to fill. */
  private static final long FILL_NOTICE_MILLIS = 60_000;

  private final Store store;
  private final StoredPipeline pipeline;
  private final Definitions definitions;
  private final long maxScanned;
  private final ClassLoader userCode;
  private final Duration eventTtl;
  private final List<ColumnOwnership> owners;
  private final Set<String> tooLargeToScan = new HashSet<>();

  HistoryCheck(
      Store store,
      StoredPipeline pipeline,
      Definitions definitions,
      long maxScanned,
      ClassLoader userCode) {
    this.store = store;
    this.pipeline = pipeline;
    this.definitions = definitions;
    this.maxScanned = maxScanned;
    this.userCode = userCode;
    eventTtl = store.eventTtl();
    owners =
        store.catalog().ownership().claims().stream()
            .filter(owner -> owner.pipeline().equals(pipeline.name()))
            .toList();
  }

  /** Gives a verdict to every column of the reads. */
  void judge(List<Read> reads, ErasedData erased) {
    group(reads, read -> read.input.name())
        .forEach(
            (name, ofInput) -> {
              if (ofInput.get(0).input.keyed()) {
                judge(definitions.table(name), ofInput, erased);
              } else {
                judge(definitions.view(name), ofInput, erased);
              }
            });
  }

  private void judge(EventTable table, List<Read> reads, ErasedData erased) {
    // Unlike a view, a request sees a backfill before the job's next start.
    StoredCatalog catalog = store.catalog();
    KeyedHistory served =
        KeyedHistory.asRead(catalog.historyOf(pipeline, table), catalog)
            .withLoads(catalog.histories().streams());
    List<TableHistory> source = List.of(new TableHistory(table, served.history()));
    EventHistory history = new EventHistory(store, source, userCode);
    long removedUntil = removedUntil(source);
    group(reads, Read::stateKey)
        .forEach(
            (key, ofKey) -> {
              KeyedRowReplay replay;
              try (Stream<PastEvent> versions =
                  Limits.fitsKeys(ofKey.get(0).key) ? history.ofKey(key) : Stream.empty()) {
                replay =
                    new KeyedRowReplay(table, versions.map(KeyedRowReplay.Version::of).toList());
              }
              for (Read read : ofKey) {
                Doubt expired = removedUntil >= read.times.confirmedBefore() ? Doubt.EXPIRED : null;
                replay.judge(read, erased.mayAffect(table, read.times) ? Doubt.ERASED : expired);
              }
            });
  }

  private void judge(View view, List<Read> reads, ErasedData erased) {
    List<TableHistory> sources =
        TableHistory.of(store.catalog(), pipeline, definitions.tablesOf(view));
    EventHistory history = new EventHistory(store, sources, userCode);
    ViewReplay replay = new ViewReplay(view, excuses(view, sources, erased), userCode);
    Changes changes = new Changes(definitions, view, store.settings(), userCode);
    int userColumn = definitions.userColumn(view);
    if (userColumn < 0) {
      judgeByScan(view, reads, history, changes, replay);
      return;
    }
    group(reads, read -> read.key.get(userColumn))
        .forEach(
            (user, ofUser) -> {
              HeldChanges held = new HeldChanges(view, ofUser);
              if (Limits.fitsKey(user)) {
                changes.forEach(history.ofUser(user, held.from(), held.to()), held::add);
              }
              held.judge(replay).forEach(read -> read.giveUp(Doubt.TOO_MANY_EVENTS));
            });
  }

  /** Events are stored by user, so only a scan of all finds those of other keys. */
  private void judgeByScan(
      View view, List<Read> reads, EventHistory history, Changes changes, ViewReplay replay) {
    List<Read> left = reads;
    while (!left.isEmpty() && !tooLargeToScan.contains(view.name())) {
      HeldChanges held = new HeldChanges(view, left);
      AtomicLong scanned = new AtomicLong();
      changes.forEach(
          history.scan(KeyRange.ALL).takeWhile(event -> scanned.incrementAndGet() <= maxScanned),
          held::add);
      if (scanned.get() > maxScanned) {
        tooLargeToScan.add(view.name());
      } else {
        left = held.judge(replay);
      }
    }
    left.forEach(read -> read.giveUp(Doubt.TOO_MANY_EVENTS));
  }

  private ViewReplay.Excuses excuses(View view, List<TableHistory> sources, ErasedData erased) {
    long expired =
        sources.stream().mapToLong(each -> each.expiry(eventTtl).expired()).max().orElseThrow();
    long removedUntil = removedUntil(sources);
    List<PendingLoad> loads =
        sources.stream().flatMap(source -> PendingLoad.allOf(source.history())).toList();
    Map<String, ColumnOwnership.Meaning> meanings = new HashMap<>();
    owners.stream()
        .filter(owner -> owner.view().name().equals(view.name()))
        .forEach(owner -> meanings.putAll(owner.meanings()));
    return (read, index) -> {
      Feature feature = view.features().get(index);
      ColumnOwnership.Meaning meaning = meanings.get(feature.qualifier());
      long asOf = Math.min(read.times.earliest(), read.times.now());
      if (erased.mayAffect(view, index, read.times)) {
        return Doubt.ERASED;
      } else if (removedUntil >= read.times.confirmedBefore()
          || view.windows(feature).stream().anyMatch(window -> window.start(asOf) < expired)) {
        return Doubt.EXPIRED;
      }
      // A revision is the time of the upgrade that made it.
      boolean justUpgraded =
          meaning != null && Math.abs(read.times.now() - meaning.revision()) < FILL_NOTICE_MILLIS;
      return justUpgraded || loads.stream().anyMatch(load -> load.overlaps(read.times))
          ? Doubt.FILLING
          : null;
    };
  }

  private long removedUntil(List<TableHistory> sources) {
    return sources.stream()
        .mapToLong(source -> store.catalog().sweeps().removedUntil(source.history()))
        .max()
        .orElseThrow();
  }

  static Map<String, List<Read>> group(Collection<Read> reads, Function<Read, String> by) {
    return reads.stream()
        .collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()));
  }
}
