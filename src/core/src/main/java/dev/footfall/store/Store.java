package dev.footfall.store;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.EventTable;
import dev.footfall.feature.View;
import dev.footfall.feature.ViewSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.jspecify.annotations.Nullable;

/** The tables of one namespace. It is safe for use by many threads. */
public final class Store implements AutoCloseable {
  private final Settings settings;
  private final TableNames names;
  private final SharedConnection shared;
  private final Replies replies;
  private final AsyncConnection connection;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Store(Settings settings, TableNames names, SharedConnection shared) {
    this.settings = settings;
    this.names = names;
    this.shared = shared;
    this.replies = new Replies(shared.address());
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

  /**
   * Readies the tables for a pipeline's job: creates those that are missing, checks the others,
   * claims the pipeline's qualifiers and records what readers need.
   */
  public void install(Definitions definitions) {
    install(definitions, List.of(), null);
  }

  /** As {@link #install(Definitions)}, and gives up the pipeline's cells in the dropped views. */
  public void install(
      Definitions definitions, List<String> droppedViews, StoredPipeline.@Nullable Guest guest) {
    installer()
        .record(
            definitions,
            droppedViews,
            EventSchema.of(definitions.events(), settings),
            createTables(definitions, Set.of()),
            guest);
  }

  /** Readies the event and index tables for a backfill, and claims nothing. */
  public void installEvents(EventTable table) {
    create(
        List.of(
            TableLayout.meta(names.meta()),
            TableLayout.events(names.events(), settings),
            TableLayout.index(names.index(), settings)));
    installer().recordEvents(EventSchema.of(table, settings));
  }

  /** Throws if a job is writing the pipeline's views. */
  public void requireStopped(StoredPipeline pipeline) {
    pipeline
        .outline()
        .views()
        .forEach(view -> LeaseCell.lastCeiling(meta(), pipeline.name(), view.name()));
  }

  public ErasureLog erasures() {
    return new ErasureLog(meta());
  }

  /** Removes the records of a pipeline whose cells are gone. */
  public void forget(String pipeline) {
    installer().forget(pipeline);
  }

  /** Frees all the qualifiers of a pipeline that has stopped. */
  public void release(StoredPipeline pipeline) {
    installer().release(pipeline);
  }

  /**
   * The part of installing that a running job does not notice. Returns the new tables' names.
   *
   * @param leaving the pipelines that will have been released by the time of the rest
   */
  public Set<String> createTables(Definitions definitions, Set<String> leaving) {
    List<TableLayout> tables = layouts(definitions);
    TableCreator creator = new TableCreator(connection.getAdmin(), replies);
    List<TableLayout> missing = creator.missing(tables);
    Set<String> withoutTable =
        missing.stream()
            .map(table -> table.name().getQualifierAsString())
            .collect(Collectors.toSet());
    tables.stream().filter(table -> !missing.contains(table)).forEach(creator::check);
    if (!missing.contains(TableLayout.meta(names.meta()))) {
      installer().check(definitions, withoutTable, leaving);
    }
    creator.create(names.namespace(), missing);
    missing.forEach(creator::check);
    return withoutTable;
  }

  /** Whether the failure is that of a missing table or column family, which no restart mends. */
  public static boolean lacksSchema(Throwable failure) {
    return Replies.has(failure, TableNotFoundException.class)
        || Replies.has(failure, NoSuchColumnFamilyException.class);
  }

  public StoredCatalog catalog() {
    return new StoredCatalog(meta(), names.namespace());
  }

  public ProfileReader profiles(ViewSchema view) {
    return profiles(view, false);
  }

  /** A reader that gives {@link ProfileReader.Garbled} where the usual one throws. */
  public ProfileReader tolerantProfiles(ViewSchema view) {
    return profiles(view, true);
  }

  private ProfileReader profiles(ViewSchema view, boolean tolerant) {
    List<Claim> claims = catalog().claims().on(view.name());
    // A default is read only from a row that another owner has written.
    Map<String, Readiness> readiness =
        claims.size() > 1 ? catalog().readiness(view.name()) : Map.of();
    return new ProfileReader(reader(names.view(view.name())), view, claims, readiness, tolerant);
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
        view,
        chosen);
  }

  /** All the rows of a view. The stream must be closed. */
  public Stream<ProfileLookup.Found> scan(ViewSnapshot view) {
    return new ProfileLookup(
            connection.getTable(names.view(view.schema().name())), view, view.schema())
        .scan(replies);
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

  public IndexTable index() {
    return new IndexTable(connection.getTable(names.index()), replies);
  }

  public Revisions revisions(String pipeline, String view) {
    return new Revisions(meta(), pipeline, view);
  }

  /** For a view that the pipeline has, or had. */
  public RowTidier tidier(String pipeline, String view) {
    return new RowTidier(
        connection.getTable(names.view(view)),
        replies,
        catalog().claims().of(pipeline, view).orElseThrow());
  }

  /** How long the event table really keeps an event. */
  public Duration eventLifetime() {
    return lifetime(names.events());
  }

  Duration lifetime(TableName name) {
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

  Settings settings() {
    return settings;
  }

  TableNames names() {
    return names;
  }

  AsyncConnection connection() {
    return connection;
  }

  Replies replies() {
    return replies;
  }

  boolean exists(TableName table) {
    return replies.await(connection.getAdmin().tableExists(table), "find " + table);
  }

  /** Creates those of the tables that are missing, and checks them all. */
  void create(List<TableLayout> tables) {
    TableCreator creator = new TableCreator(connection.getAdmin(), replies);
    creator.create(names.namespace(), creator.missing(tables));
    tables.forEach(creator::check);
  }

  MetaTable meta() {
    return new MetaTable(connection.getTable(names.meta()), replies);
  }

  BatchWriter writer(
      TableName table, Stamps stamps, Backlog.Gap gap, int writers, WriteObserver observer) {
    BatchSender sender =
        new BatchSender(
            connection.getTable(table),
            replies,
            settings.get(StoreSettings.WRITE_TIMEOUT),
            observer);
    double rowsPerSecond = (double) settings.get(StoreSettings.ROWS_PER_SECOND) / writers;
    return BatchWriter.start(sender, stamps, new Backlog(rowsPerSecond, gap), observer);
  }

  Installer installer() {
    return new Installer(meta(), catalog());
  }

  TableReader reader(TableName table) {
    return new TableReader(connection.getTable(table), replies);
  }

  private List<TableLayout> layouts(Definitions definitions) {
    List<TableLayout> tables = new ArrayList<>();
    tables.add(TableLayout.meta(names.meta()));
    tables.add(TableLayout.events(names.events(), settings));
    tables.add(TableLayout.index(names.index(), settings));
    for (View view : definitions.views()) {
      tables.add(TableLayout.view(names.view(view.name()), settings));
    }
    return tables;
  }
}
