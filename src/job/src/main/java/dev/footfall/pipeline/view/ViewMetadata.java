package dev.footfall.pipeline.view;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.store.Store;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one window task and the commands tell each other through the meta table. */
final class ViewMetadata {
  private static final Logger LOG = LoggerFactory.getLogger(ViewMetadata.class);

  private final Settings settings;
  private final @Nullable String pipeline;
  private final String view;
  private final KeyGroups groups;
  private final Queue<String> repairs = new ConcurrentLinkedQueue<>();
  private @Nullable Thread fetcher;

  /** The pipeline is null in a run that has no tables. */
  ViewMetadata(Settings settings, @Nullable String pipeline, String view, KeyGroups groups) {
    this.settings = settings;
    this.pipeline = pipeline;
    this.view = view;
    this.groups = groups;
  }

  /** Tells readers which revision the task's rows have. */
  void reached(long revision) {
    if (pipeline != null) {
      try (Store store = Store.open(settings)) {
        store
            .revisions(pipeline, view)
            .reached(groups.range().getStartKeyGroup(), groups.range().getEndKeyGroup(), revision);
      }
    }
  }

  /** Looks for repair requests in the background, so that a slow HBase holds up no event. */
  void fetchRepairs() {
    String owner = pipeline;
    if (owner != null && (fetcher == null || !fetcher.isAlive())) {
      fetcher = new Thread(() -> fetch(owner), "footfall-repairs");
      fetcher.setDaemon(true);
      fetcher.start();
    }
  }

  /** A key whose row a repair has asked for. Whoever asked checks the outcome. */
  @Nullable String nextRepair() {
    return repairs.poll();
  }

  void close() {
    if (fetcher != null) {
      fetcher.interrupt();
    }
  }

  private void fetch(String owner) {
    try (Store store = Store.open(settings)) {
      repairs.addAll(store.revisions(owner, view).takeRepairs(groups::holds));
    } catch (FootfallException | CancellationException e) {
      LOG.warn("Repairs wait for the next checkpoint. {}", e.getMessage());
    }
  }
}
