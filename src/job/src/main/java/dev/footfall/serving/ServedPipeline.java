package dev.footfall.serving;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Manifest;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.StoredPipeline;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The request views of one pipeline. It loads each new version in the background, and serves the
 * one before until that is ready, or for good if it cannot be loaded.
 */
final class ServedPipeline {
  private static final Logger LOG = LoggerFactory.getLogger(ServedPipeline.class);
  private static final int FIRST_WORKERS = 4;
  private static final Duration WARM_UP = Duration.ofSeconds(5);

  private record Version(Manifest manifest, Map<String, ServedView> views) {}

  private final Reads reads;
  private final CompiledPipelines compiled;
  private final Consumer<String> notices;
  private volatile StoredPipeline wanted;
  private volatile @Nullable Version served;
  private volatile @Nullable FootfallException failure;
  private CompletableFuture<Void> loading = CompletableFuture.completedFuture(null);

  ServedPipeline(
      Reads reads, CompiledPipelines compiled, StoredPipeline first, Consumer<String> notices) {
    this.reads = reads;
    this.compiled = compiled;
    this.notices = notices;
    wanted = first;
  }

  String name() {
    return wanted.name();
  }

  /** Notes the pipeline's stored definitions, and starts to load them unless they are served. */
  synchronized void follow(StoredPipeline stored) {
    wanted = stored;
    if (loading.isDone() && isCurrent()) {
      failure = null;
    } else if (loading.isDone()) {
      loading = CompletableFuture.runAsync(this::catchUp, reads.threads());
    }
  }

  /** Completes when the stored definitions are served, or have failed to load. */
  synchronized CompletableFuture<Void> settled() {
    return loading;
  }

  /** Returns the definitions that are being served. */
  Optional<Manifest> manifest() {
    return Optional.ofNullable(served).map(Version::manifest);
  }

  /** Returns the names of the request views in the stored definitions. */
  List<String> declared() {
    return wanted.manifest().requestViews().stream()
        .map(Manifest.RequestViewManifest::name)
        .toList();
  }

  boolean declares(String view) {
    return wanted.manifest().requestView(view).isPresent();
  }

  @Nullable ServedView view(String name) {
    Version version = served;
    return version == null ? null : version.views().get(name);
  }

  /** Returns the views that are served, without those that an upgrade has just dropped. */
  List<ServedView> views() {
    return declared().stream().flatMap(name -> Stream.ofNullable(view(name))).toList();
  }

  /** Returns why the stored definitions are not served, if the last attempt to load them failed. */
  @Nullable FootfallException failure() {
    return failure;
  }

  private boolean isCurrent() {
    Version version = served;
    return version != null && version.manifest().equals(wanted.manifest());
  }

  private void catchUp() {
    try {
      while (!isCurrent()) {
        boolean replaces = served != null || failure != null;
        served = load(wanted);
        failure = null;
        if (replaces) {
          notices.accept("Loaded the request views of the pipeline '" + name() + "'.");
        }
      }
    } catch (FootfallException expected) {
      report(expected);
    } catch (CancellationException | RejectedExecutionException closing) {
      LOG.debug("The service closed while it loaded {}", name(), closing);
    } catch (RuntimeException | LinkageError defect) {
      if (report(new FootfallException(defect.toString(), defect))) {
        LOG.error("Cannot load the pipeline {}", name(), defect);
      }
    }
  }

  /** Returns whether the failure is news. */
  private boolean report(FootfallException found) {
    FootfallException before = failure;
    failure = found;
    boolean news =
        before == null || !String.valueOf(before.getMessage()).equals(found.getMessage());
    if (news) {
      notices.accept(
          "Cannot load the request views of the pipeline '%s'%s: %s"
              .formatted(
                  name(),
                  served == null ? "" : ", so their earlier definitions stay in use",
                  found.getMessage()));
    }
    return news;
  }

  private Version load(StoredPipeline stored) {
    Definitions definitions = compiled.of(stored);
    Map<String, ServedView> views = new LinkedHashMap<>();
    for (RequestView view : definitions.requestViews()) {
      ServedView before = view(view.name());
      int workers = before == null ? FIRST_WORKERS : before.workers();
      views.put(view.name(), new ServedView(reads, stored.manifest(), definitions, view, workers));
    }
    try {
      Deadline deadline = Deadline.in(WARM_UP);
      views.values().forEach(view -> view.warmUp(deadline));
    } catch (UnavailableException outage) {
      LOG.debug("The request views of {} start cold", stored.name(), outage);
    }
    return new Version(stored.manifest(), views);
  }
}
