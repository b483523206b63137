package dev.footfall.store;

import dev.footfall.config.Settings;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.IndexPages;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.SharedConnection;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.ErasureLog;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.Revisions;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;

/** The tables of one namespace. It is safe for use by many threads. */
public final class Store implements AutoCloseable {
  private final Settings settings;
  private final TableNames names;
  private final SharedConnection shared;
  private final HBaseCalls replies;
  private final AsyncConnection connection;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Store(Settings settings, TableNames names, SharedConnection shared) {
    this.settings = settings;
    this.names = names;
    this.shared = shared;
    this.replies = new HBaseCalls(shared.address());
    this.connection = replies.await(shared.connection(), "connect");
  }

  /** Connects with the {@code hbase.}, {@code zookeeper.} and {@code hadoop.} settings. */
  public static Store open(Settings settings) {
    TableNames names = TableNames.of(settings);
    SharedConnection shared = SharedConnection.acquire(settings);
    try {
      return new Store(settings, names, shared);
    } catch (RuntimeException e) {
      shared.release();
      throw e;
    }
  }

  public ErasureLog erasures() {
    return new ErasureLog(meta());
  }

  /** Whether the failure is that of a missing table or column family, which no restart mends. */
  public static boolean lacksSchema(Throwable failure) {
    return HBaseCalls.has(failure, TableNotFoundException.class)
        || HBaseCalls.has(failure, NoSuchColumnFamilyException.class);
  }

  public StoredCatalog catalog() {
    return new StoredCatalog(meta(), names.namespace());
  }

  public ProfileLookup profiles(ViewSchema view) {
    return profiles(view, false);
  }

  /** A reader that gives {@link ProfileLookup.DamagedCell} where the usual one throws. */
  public ProfileLookup tolerantProfiles(ViewSchema view) {
    return profiles(view, true);
  }

  private ProfileLookup profiles(ViewSchema view, boolean tolerant) {
    List<ColumnOwnership> claims = catalog().claims().on(view.name());
    // A default is read only from a row that another owner has written.
    Map<String, Readiness> readiness =
        claims.size() > 1 ? catalog().readiness(view.name()) : Map.of();
    return new ProfileLookup(
        connection.getTable(names.view(view.name())),
        replies,
        view,
        claims,
        readiness,
        false,
        tolerant);
  }

  public ViewSnapshot snapshot(ViewSchema view) {
    return new ViewSnapshot(catalog(), view);
  }

  /** HBase stops retrying one of its calls after the timeout. */
  public ProfileLookup lookup(ViewSnapshot view, ViewSchema chosen, Duration timeout) {
    return new ProfileLookup(
        connection
            .getTableBuilder(names.view(chosen.name()))
            .setOperationTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
            .build(),
        replies,
        chosen,
        view.claims(),
        view.readiness(),
        chosen.features().size() < view.schema().features().size(),
        false);
  }

  /** All the rows of a view. The stream must be closed. */
  public Stream<ProfileLookup.Found> scan(ViewSnapshot view) {
    return new ProfileLookup(
            connection.getTable(names.view(view.schema().name())),
            replies,
            view.schema(),
            view.claims(),
            view.readiness(),
            false,
            false)
        .find(KeyRange.ALL);
  }

  /** Waits for a read, and words its failure for the user. */
  public <T> T await(CompletableFuture<T> reply, Deadline deadline) {
    return replies.await(reply, "read", deadline.left());
  }

  /** As {@link #await}, without waiting. */
  public <T> CompletableFuture<T> within(
      CompletableFuture<T> reply, Deadline deadline, Executor executor) {
    return replies.within(reply, "read", deadline.left(), executor);
  }

  public IndexPages indexPages() {
    return new IndexPages(reader(names.index()));
  }

  public Revisions revisions(String pipeline, String view) {
    return new Revisions(meta(), pipeline, view);
  }

  /** How long the event table really keeps an event. */
  public Duration eventLifetime() {
    return lifetime(names.events());
  }

  public Duration lifetime(TableName name) {
    TableDescriptor table =
        replies.await(connection.getAdmin().getDescriptor(name), "check table " + name);
    return Duration.ofSeconds(
        Stream.of(table.getColumnFamilies())
            .mapToInt(ColumnFamilyDescriptor::getTimeToLive)
            .min()
            .orElse(0));
  }

  public EventReader events() {
    catalog().requireInstalled();
    return uncheckedEvents();
  }

  /** A reader that may be made before any pipeline has run. */
  public EventReader uncheckedEvents() {
    return new EventReader(reader(names.events()), reader(names.index()), catalog());
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      shared.release();
    }
  }

  public Settings settings() {
    return settings;
  }

  public TableNames names() {
    return names;
  }

  public AsyncConnection connection() {
    return connection;
  }

  public HBaseCalls replies() {
    return replies;
  }

  public boolean exists(TableName table) {
    return replies.await(connection.getAdmin().tableExists(table), "find " + table);
  }

  public MetaTable meta() {
    return new MetaTable(connection.getTable(names.meta()), replies);
  }

  public TableReader reader(TableName table) {
    return new TableReader(connection.getTable(table), replies);
  }
}
