package dev.footfall.mirror;

import dev.footfall.FootfallException;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.MirroredViews;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorSettings;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that one subtask of a view's sink does for the mirror, on background threads. Each subtask
 * sends its own rows. The first one also copies rows from HBase, keeps the imported columns, and
 * removes what is no longer mirrored.
 */
public final class ViewMirror {
  private static final Logger LOG = LoggerFactory.getLogger(ViewMirror.class);
  private static final Duration RECORD_POLL = Duration.ofSeconds(1);
  private static final Duration LEFTOVER_POLL = Duration.ofSeconds(5);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);
  private static final long IDLE_NANOS = ShardWriter.RENEWAL_NANOS / 5;

  /** A pause after each call collects the rows of a cluster's many shards into larger batches. */
  private static final long PAUSE_PER_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final Store store;
  private final Subtask subtask;
  private final RedisServers servers;
  private final MirrorMetrics metrics = new MirrorMetrics();
  private final List<Chore> chores = new ArrayList<>();
  private @Nullable SentBatches batches;
  private @Nullable Thread sender;
  private volatile @Nullable MirroredView record;
  private volatile OptionalLong stopAt = OptionalLong.empty();

  private ViewMirror(Store store, Subtask subtask, RedisServers servers) {
    this.store = store;
    this.subtask = subtask;
    this.servers = servers;
  }

  /**
   * Records whether the pipeline mirrors the view, and starts the subtask's share of the work, if
   * it has any. It does not wait for Redis.
   */
  public static Optional<ViewMirror> start(Store store, Subtask subtask, ViewSchema view) {
    boolean enabled = MirrorSettings.isEnabled(store.settings());
    List<ColumnOwnership> own =
        enabled
            ? store.catalog().ownership().claims().stream()
                .filter(claim -> claim.pipeline().equals(subtask.pipeline()) && claim.hasFeatures())
                .toList()
            : List.of();
    Optional<ColumnOwnership> mirrored =
        own.stream()
            .filter(claim -> claim.view().name().equals(view.name()))
            .filter(claim -> claim.view().features().equals(view.features()))
            .filter(claim -> store.settings().get(MirrorSettings.VIEWS).contains(view.name()))
            .findAny();
    Membership membership =
        new Membership(store.catalog().mirrors(), subtask.pipeline(), view.name());
    MirroredView record = null;
    if (mirrored.isEmpty()) {
      membership.leave();
    } else {
      record = membership.enter(store.settings().get(MirrorSettings.URL).orElseThrow().toString());
    }
    boolean tidies =
        subtask.leads() && !own.isEmpty() && own.get(0).view().name().equals(view.name());
    if (mirrored.isEmpty() && !tidies) {
      return Optional.empty();
    }
    ViewMirror mirror;
    try {
      mirror = new ViewMirror(store, subtask, RedisServers.open(store.settings()));
    } catch (FootfallException e) {
      LOG.error("The job runs without the mirror of {}. {}", view.name(), e.getMessage());
      return Optional.empty();
    }
    mirror.record = record;
    try {
      mirrored.ifPresent(mirror::startWriting);
      if (tidies) {
        mirror.repeat("remove dropped views from the mirror", mirror::removeLeftovers);
      }
      return Optional.of(mirror);
    } catch (RuntimeException e) {
      mirror.close(-1);
      throw e;
    }
  }

  /** Where the writer reports its batches, or null if the view is not mirrored. */
  public @Nullable SentBatches batches() {
    return batches;
  }

  public MirrorMetrics metrics() {
    return metrics;
  }

  /**
   * Sends the remaining rows and closes the gates, if Redis answers promptly. No batch may be sent
   * to HBase afterwards.
   *
   * @param lastTimestamp the highest cell timestamp that the subtask has used, or else its floor
   */
  public void close(long lastTimestamp) {
    List<Thread> threads = new ArrayList<>(chores.stream().map(Chore::stop).toList());
    stopAt = OptionalLong.of(lastTimestamp);
    if (sender != null) {
      await(List.of(sender), STOP_TIMEOUT);
      sender.interrupt();
      threads.add(sender);
    }
    servers.close();
    // Flink closes the job's class loader next, after which a thread could load no class.
    await(threads, STOP_TIMEOUT.dividedBy(2));
  }

  /** Waits even on a cancelled task's thread, because a clean stop saves the next job a copy. */
  private static void await(List<Thread> threads, Duration timeout) {
    Deadline deadline = Deadline.in(timeout);
    boolean interrupted = Thread.interrupted();
    try {
      for (Thread thread : threads) {
        thread.join(deadline.left().toMillis());
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void startWriting(ColumnOwnership owner) {
    String view = subtask.view();
    Duration ttl = store.ttl(store.names().view(view));
    RowEncoder encoder = new RowEncoder(owner, ttl);

    SentBatches sent = new SentBatches();
    batches = sent;
    LiveWriter writer = new LiveWriter(servers, subtask, encoder, sent, metrics);
    sender = new Thread(() -> send(writer, sent), "footfall-mirror " + view);
    sender.setDaemon(true);
    sender.start();
    repeat("follow the mirror of " + view, this::refreshRecord);
    if (subtask.leads()) {
      repeat(
          "copy " + view + " to the mirror",
          new Copier(store, servers, metrics, () -> new Copier.Target(record(), owner, encoder)));
      ImportKeeper imports = new ImportKeeper(store.catalog(), servers, this::record, ttl);
      repeat("mirror the imported columns of " + view, imports);
      repeat(
          "copy the imported columns of " + view + " to the mirror",
          new Copier(store, servers, metrics, imports::target));
    }
  }

  private void repeat(String task, Chore.Work work) {
    chores.add(new Chore(task, metrics, work));
  }

  private MirroredView record() {
    return Objects.requireNonNull(record);
  }

  private void send(LiveWriter writer, SentBatches sent) {
    try {
      while (stopAt.isEmpty()) {
        int calls = writer.round(record());
        if (calls == 0 || writer.isDrained()) {
          TimeUnit.NANOSECONDS.sleep(calls * PAUSE_PER_CALL_NANOS);
          sent.await(IDLE_NANOS);
        }
      }
      writer.stop(record(), stopAt.getAsLong(), Deadline.in(STOP_TIMEOUT.dividedBy(2)));
    } catch (InterruptedException e) {
      LOG.debug("The mirror's gates were not closed, and will expire", e);
    }
  }

  /** Learns of a new epoch. The first subtask to reach Redis also chooses the number of shards. */
  private Duration refreshRecord() {
    MirroredViews records = store.catalog().mirrors();
    MirroredView latest =
        records.of(subtask.view()).orElseGet(() -> record().writtenBy(subtask.pipeline(), false));
    record = latest;
    if (latest.shards() == 0) {
      boolean cluster = servers.isCluster(Deadline.in(Shard.TIMEOUT));
      int shards = cluster ? MirrorKeys.CLUSTER_SHARDS : 1;
      record =
          records
              .update(
                  subtask.view(), was -> was.shards() > 0 ? was : was.placed(was.address(), shards))
              .orElse(latest);
    }
    return RECORD_POLL;
  }

  private Duration removeLeftovers() {
    new Leftovers(servers).remove(store.catalog());
    return LEFTOVER_POLL;
  }
}
