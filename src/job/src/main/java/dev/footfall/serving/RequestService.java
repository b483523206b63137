package dev.footfall.serving;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.schema.Manifest;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.mirror.MirrorCounts;
import dev.footfall.store.mirror.MirrorReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Serves the request views of all the pipelines in a namespace. It looks at the stored definitions
 * every second, and loads those that have changed. It is safe for use by many threads.
 */
public final class RequestService implements AutoCloseable {
  private static final Duration POLL_EVERY = Duration.ofSeconds(1);
  private static final Duration LOAD_PATIENCE = Duration.ofMinutes(2);
  private static final ThreadFactory THREADS =
      BasicThreadFactory.builder().namingPattern("footfall-requests-%d").daemon(true).build();

  private final ExecutorService threads = Executors.newCachedThreadPool(THREADS);
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(THREADS);
  private final Reads reads;
  private final CompiledPipelines compiled;
  private final Consumer<String> notices;

  /** Never reuses a listing, but lets the callers at one time share one. */
  private final RefreshingValue<List<ServedPipeline>> listing =
      new RefreshingValue<>(this::follow, Duration.ZERO, Duration.ZERO, threads);

  private volatile List<ServedPipeline> pipelines = List.of();

  private RequestService(Store store, MirrorReader mirror, Consumer<String> notices) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    reads = new Reads(store, mirror, threads, userCode);
    compiled = new CompiledPipelines(store.catalog().models()::read, userCode);
    this.notices = notices;
  }

  /** Like {@link #open(Settings, Consumer)}, for a caller that shows no notices. */
  public static RequestService open(Settings settings) {
    return open(settings, notice -> {});
  }

  /**
   * Connects to HBase and loads the stored request views, so that no request waits for the
   * compiler. Their functions must be on the thread's context class path.
   *
   * @param notices is told of each later load, and once of each failure to load
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A poll only starts tasks, and close ends it.
  public static RequestService open(Settings settings, Consumer<String> notices) {
    MirrorReader mirror = new MirrorReader(settings);
    RequestService service;
    try {
      service = new RequestService(Store.open(settings), mirror, notices);
    } catch (RuntimeException e) {
      mirror.close();
      throw e;
    }
    try {
      service.list(Deadline.in(service.reads.timeout().plusSeconds(10)));
      service.pipelines.forEach(each -> awaitLoad(each, Deadline.in(LOAD_PATIENCE)));
    } catch (FootfallException outage) {
      // The polls try again, and each request reports the failure meanwhile.
    }
    long period = POLL_EVERY.toMillis();
    service.timer.scheduleWithFixedDelay(service::poll, period, period, TimeUnit.MILLISECONDS);
    return service;
  }

  /** Returns the request views that are being served, by name. It never blocks. */
  public List<ServedView> views() {
    return pipelines.stream()
        .flatMap(pipeline -> pipeline.views().stream())
        .sorted(Comparator.comparing(served -> served.view().name()))
        .toList();
  }

  /** Like {@link #view(String, Deadline)}, but waits as long as compiling a new view may take. */
  public ServedView view(String name) {
    ServedView served = find(name);
    return served != null
        ? served
        : await(name, Deadline.in(reads.timeout()), Deadline.in(LOAD_PATIENCE));
  }

  /**
   * Returns the version of a request view that is being served. It blocks only if there is none.
   *
   * @throws UnknownRequestViewException if no pipeline has the view
   * @throws NotServedException if this process cannot compile it
   * @throws UnavailableException if HBase fails, or the view is new and not ready by the deadline
   */
  public ServedView view(String name, Deadline deadline) {
    ServedView served = find(name);
    return served != null ? served : await(name, deadline, deadline);
  }

  /** Whether some pipeline's stored request views could not be loaded. */
  public boolean isFailing() {
    return pipelines.stream().anyMatch(pipeline -> pipeline.failure() != null);
  }

  /**
   * Returns the compiled definitions that this service uses, for others in the process to share.
   */
  public CompiledPipelines compiled() {
    return compiled;
  }

  public MirrorCounts mirrorCounts() {
    return reads.mirror().counts();
  }

  @Override
  public void close() {
    timer.shutdownNow();
    threads.shutdownNow();
    reads.mirror().close();
    reads.store().close();
  }

  private void poll() {
    listing.refresh();
    pipelines.forEach(pipeline -> pipeline.views().forEach(ServedView::refresh));
  }

  private List<ServedPipeline> list(Deadline deadline) {
    return reads.store().await(listing.get(), deadline);
  }

  private List<ServedPipeline> follow() {
    List<ServedPipeline> next = new ArrayList<>();
    List<Manifest> needed = new ArrayList<>();
    for (StoredPipeline stored : reads.store().catalog().pipelines()) {
      needed.add(stored.manifest());
      if (!stored.manifest().requestViews().isEmpty()) {
        ServedPipeline pipeline =
            pipelines.stream()
                .filter(known -> known.name().equals(stored.name()))
                .findFirst()
                .orElseGet(() -> new ServedPipeline(reads, compiled, stored, notices));
        pipeline.follow(stored);
        next.add(pipeline);
        pipeline.manifest().ifPresent(needed::add);
      }
    }
    pipelines = next;
    compiled.keepOnly(needed, System.nanoTime());
    return next;
  }

  /** Returns the view if it is being served. It never blocks. This is the per-request path. */
  public @Nullable ServedView find(String name) {
    ServedView found = null;
    int owners = 0;
    for (ServedPipeline pipeline : pipelines) {
      if (pipeline.declares(name)) {
        found = pipeline.view(name);
        owners++;
      }
    }
    return owners == 1 ? found : null;
  }

  private ServedView await(String name, Deadline listed, Deadline loaded) {
    ServedPipeline owner = ownerOf(name, list(listed));
    awaitLoad(owner, loaded);
    ServedView served = owner.view(name);
    FootfallException failure = owner.failure();
    if (served != null) {
      return served;
    } else if (failure == null || failure instanceof UnavailableException) {
      throw failure != null ? failure : notReady(owner, new TimeoutException());
    }
    throw new NotServedException(
        "The request view %s cannot be loaded here: %s".formatted(name, failure.getMessage()),
        failure);
  }

  private static ServedPipeline ownerOf(String name, List<ServedPipeline> all) {
    List<ServedPipeline> owners = all.stream().filter(pipeline -> pipeline.declares(name)).toList();
    if (owners.isEmpty()) {
      throw new UnknownRequestViewException(
          name, all.stream().flatMap(each -> each.declared().stream()).sorted().toList());
    } else if (owners.size() > 1) {
      throw new NotServedException(
          "The pipelines %s each have a request view %s. Rename it in all but one."
              .formatted(
                  owners.stream().map(ServedPipeline::name).collect(Collectors.joining(" and ")),
                  name),
          null);
    }
    return owners.get(0);
  }

  private static void awaitLoad(ServedPipeline pipeline, Deadline deadline) {
    try {
      pipeline.settled().get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException e) {
      throw notReady(pipeline, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped waiting for the compiler");
    }
  }

  private static UnavailableException notReady(ServedPipeline pipeline, Exception cause) {
    return new UnavailableException(
        "The request views of the pipeline '%s' are being compiled. Try again in a few seconds."
            .formatted(pipeline.name()),
        cause);
  }
}
