package dev.footfall.store;

import dev.footfall.config.Settings;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.event.CurrentRows;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.IndexPages;
import dev.footfall.store.event.VersionReader;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.SharedConnection;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.meta.ErasureLog;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.Revisions;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.mirror.MirrorReader;
import dev.footfall.store.mirror.ServingLookup;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The entry point to the HBase tables of one namespace. It holds the connection and creates the
 * readers of each table. It is safe for use by many threads.
 */
public final class Store implements AutoCloseable {
  private final Settings settings;
  private final TableNames names;
  private final SharedConnection shared;
  private final HBaseCalls calls;
  private final AsyncConnection connection;
  private final VersionReader versions;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Store(Settings settings, TableNames names, SharedConnection shared) {
    this.settings = settings;
    this.names = names;
    this.shared = shared;
    this.calls = new HBaseCalls(shared.address());
    this.connection = calls.await(shared.connection(), HBaseCalls.CONNECT);
    this.versions = new VersionReader(reader(names.versions()), uncheckedEvents(), catalog());
  }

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

  // The meta table

  public MetaTable meta() {
    return new MetaTable(connection.getTable(names.meta()), calls);
  }

  public StoredCatalog catalog() {
    return new StoredCatalog(meta(), names.namespace());
  }

  public ErasureLog erasures() {
    return new ErasureLog(meta());
  }

  public Revisions revisions(String pipeline, String view) {
    return new Revisions(meta(), pipeline, view);
  }

  public ViewSnapshot snapshot(ViewSchema view) {
    return new ViewSnapshot(catalog(), view);
  }

  // The views' tables

  /** Returns a reader of a view's rows, after loading the view's ownership from the meta table. */
  public ProfileLookup profiles(ViewSchema view) {
    return lookup(view, ProfileRows.load(catalog(), view, false));
  }

  /**
   * Like {@link #profiles}, but the reader returns a damaged cell as a {@link
   * ProfileLookup.DamagedCell} value. It is for commands that check or repair rows.
   */
  public ProfileLookup tolerantProfiles(ViewSchema view) {
    return lookup(view, ProfileRows.load(catalog(), view, true));
  }

  /**
   * Returns a reader of the chosen features, without reading the meta table again. HBase stops
   * retrying each of the reader's calls after the timeout.
   */
  public ProfileLookup lookup(ViewSnapshot view, ViewSchema chosen, Duration timeout) {
    return lookup(names.view(chosen.name()), view.rows(chosen), timeout);
  }

  /** Like the above, but cheap enough to call for each read. */
  public ProfileLookup lookup(TableName view, ProfileRows rows, Duration timeout) {
    AsyncTable<?> table =
        connection
            .getTableBuilder(view)
            .setOperationTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
            .build();
    return new ProfileLookup(table, calls, rows);
  }

  /** Returns a reader of the chosen features that tries the mirror first. */
  public ServingLookup servingLookup(MirrorReader mirror, ViewSnapshot view, ProfileRows chosen) {
    TableName table = names.view(chosen.view().name());
    return mirror.lookup(
        view.mirror(), view.expiry(), chosen, timeout -> lookup(table, chosen, timeout));
  }

  private ProfileLookup lookup(ViewSchema view, ProfileRows rows) {
    return new ProfileLookup(connection.getTable(names.view(view.name())), calls, rows);
  }

  /** Scans all the rows of a view. The stream must be closed. */
  public Stream<ProfileLookup.Found> scan(ViewSnapshot view) {
    return lookup(view.schema(), view.rows(view.schema())).find(KeyRange.ALL);
  }

  // The stored events and their index

  /** Returns a reader of the stored events. Throws if no pipeline has been installed yet. */
  public EventReader events() {
    catalog().requireInstalled();
    return uncheckedEvents();
  }

  /** Like {@link #events}, but does not check that a pipeline has been installed. */
  public EventReader uncheckedEvents() {
    return new EventReader(reader(names.events()), reader(names.index()), catalog());
  }

  /** Returns a reader of the keyed tables' versions. Their table exists once one is installed. */
  public VersionReader versions() {
    return versions;
  }

  /** Returns a reader of a keyed table's current rows, after loading its history. */
  public CurrentRows currentRows(String table) {
    return CurrentRows.of(table, catalog(), versions);
  }

  public IndexPages indexPages() {
    return new IndexPages(reader(names.index()));
  }

  /** Returns the TTL that the table of stored events has, which may differ from the setting. */
  public Duration eventTtl() {
    return ttl(names.events());
  }

  // Any table

  public AsyncConnection connection() {
    return connection;
  }

  /** Returns a new copy of the client's configuration, for code that opens its own connection. */
  public Configuration configuration() {
    return shared.configuration();
  }

  /** Returns the user as whom the connection calls HBase. */
  public UserGroupInformation user() {
    return shared.user().getUGI();
  }

  public HBaseCalls calls() {
    return calls;
  }

  public TableReader reader(TableName table) {
    return new TableReader(connection.getTable(table), calls);
  }

  public boolean exists(TableName table) {
    return calls.await(connection.getAdmin().tableExists(table), "find " + table);
  }

  /** Returns the shortest TTL among a table's column families. */
  public Duration ttl(TableName name) {
    TableDescriptor table =
        calls.await(connection.getAdmin().getDescriptor(name), "check table " + name);
    return Duration.ofSeconds(
        Stream.of(table.getColumnFamilies())
            .mapToInt(ColumnFamilyDescriptor::getTimeToLive)
            .min()
            .orElse(0));
  }

  /** Waits for a read until the deadline, and turns a failure into a message for the user. */
  public <T> T await(CompletableFuture<T> reply, Deadline deadline) {
    return calls.await(reply, "read", deadline.left());
  }

  /** Like {@link #await}, but returns a future instead of blocking. */
  public <T> CompletableFuture<T> within(
      CompletableFuture<T> reply, Deadline deadline, Executor executor) {
    return calls.within(reply, "read", deadline.left(), executor);
  }

  /** Whether a failure was caused by a missing table or column family, which no restart can fix. */
  public static boolean lacksSchema(Throwable failure) {
    return HBaseCalls.has(failure, TableNotFoundException.class)
        || HBaseCalls.has(failure, NoSuchColumnFamilyException.class);
  }
}
