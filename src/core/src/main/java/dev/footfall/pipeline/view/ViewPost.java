package dev.footfall.pipeline.view;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one window task and the commands tell each other through the meta table. */
record ViewPost(Settings settings, @Nullable String pipeline, String view, KeyGroups groups) {
  private static final Logger LOG = LoggerFactory.getLogger(ViewPost.class);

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

  /** The task's keys whose rows a repair has asked for. Whoever asked checks the outcome. */
  List<String> takeRepairs() {
    if (pipeline == null) {
      return List.of();
    }
    try (Store store = Store.open(settings)) {
      return store.revisions(pipeline, view).takeRepairs(groups::holds);
    } catch (FootfallException e) {
      LOG.warn("Repairs wait for the next checkpoint. {}", e.getMessage());
      return List.of();
    }
  }
}
