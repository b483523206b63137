package dev.footfall.admin;

import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Copies a view's rows, and the events of their users, to archive tables, and reads them back. Each
 * archived row has the date of the copy in its key. It also refers to the view's schema at that
 * time, so later changes to the view do not affect how it is read.
 */
public final class Archive {
  private static final String ARCHIVES = "archives";
  private static final String SCHEMAS = "archive-schemas";
  private static final CellName SCHEMA = new CellName(ProfileRows.FAMILY, "meta:schema");
  private static final int EVENT_BATCH_SIZE = 500;

  /** A profile as it was on a date. */
  public record Entry(LocalDate date, ViewSchema view, Profile profile) {}

  /**
   * The numbers of profiles and events that {@link #copy} archived, and of the rows that it skipped
   * because they were already archived under that date.
   */
  public record Copied(long profiles, long events, long alreadyArchived) {}

  private final Store store;
  private final EventReader reader;

  public Archive(Store store) {
    this.store = store;
    reader = store.uncheckedEvents();
  }

  /**
   * Archives the wanted rows under a date, with their users' events. A row that is already archived
   * under that date is skipped. Each row is written after its events, so an interrupted run can
   * safely be repeated.
   */
  public Copied copy(
      ViewSchema view, Predicate<Profile> wanted, LocalDate date, boolean withUndeclared) {
    TableName table = store.names().archive(view.name());
    new TableCreator(store)
        .ensure(
            List.of(
                TableLayout.profileArchive(table, store.settings()),
                TableLayout.eventArchive(store.names().eventArchive(), store.settings())));
    String schema = DigestUtils.sha256Hex(view.toString()).substring(0, 16);
    store.meta().write(SCHEMAS, schema, view);
    int userColumn = store.catalog().ownership().on(view.name()).get(0).userColumn();
    store.meta().write(ARCHIVES, view.name(), userColumn);
    ProfileRows rows = new ProfileRows(view, List.of(), Map.of(), false);
    AsyncTable<?> archive = store.connection().getTable(table);
    Set<String> users = new HashSet<>();
    Copied copied = new Copied(0, 0, 0);
    try (Stream<Profile> all = profilesToCopy(view, wanted)) {
      for (Iterator<Profile> rest = all.iterator(); rest.hasNext(); ) {
        Profile profile = rest.next();
        List<String> key =
            Stream.concat(
                    profile.key().stream(),
                    Stream.of(DateTimeFormatter.BASIC_ISO_DATE.format(date)))
                .toList();
        if (store.calls().await(archive.exists(new Get(ProfileKeys.row(key))), "read " + table)) {
          copied = new Copied(copied.profiles(), copied.events(), copied.alreadyArchived() + 1);
          continue;
        }
        long events =
            userColumn >= 0 && users.add(key.get(userColumn))
                ? copyEvents(key.get(userColumn), withUndeclared)
                : 0;
        Put row =
            rows.encode(new Profile(key, profile.asOf(), profile.values(), null))
                .toPut(HConstants.LATEST_TIMESTAMP);
        store
            .calls()
            .await(
                archive.put(row.addColumn(SCHEMA.family, SCHEMA.qualifier, Bytes.toBytes(schema))),
                "write to " + table);
        copied =
            new Copied(copied.profiles() + 1, copied.events() + events, copied.alreadyArchived());
      }
    }
    return copied;
  }

  /**
   * Returns the archived rows with this value in the first key column, ordered by key and then by
   * date. The caller must close the stream.
   */
  public Stream<Entry> profiles(String view, String key) {
    TableName table = store.names().archive(view);
    return store.exists(table)
        ? store
            .reader(table)
            .scan(ProfileKeys.under(List.of(key)).scan())
            .map(this::decode)
            .flatMap(Optional::stream)
        : Stream.empty();
  }

  /** Whether the view has ever been archived. */
  public boolean has(String view) {
    return store.exists(store.names().archive(view));
  }

  /** Returns a user's archived events, newest first. The caller must close the stream. */
  public Stream<StoredEvent> events(String user) {
    TableName table = store.names().eventArchive();
    return store.exists(table)
        ? new EventReader(store.reader(table), store.reader(store.names().index()), store.catalog())
            .rowsWithTablesOf(user)
        : Stream.empty();
  }

  /**
   * Maps each view that has an archive to the index of {@code user_id} in its key, or to -1. This
   * includes views that have since been dropped.
   */
  Map<String, Integer> userColumns() {
    return store.meta().readRow(ARCHIVES, Integer.class).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, view -> view.getValue().value()));
  }

  /**
   * Deletes values from the archives of all views, and returns the number of rows changed. The
   * predicate receives an archived row and the index of a feature.
   */
  public long removeValues(BiPredicate<Entry, Integer> unwanted) {
    long changed = 0;
    for (String view : userColumns().keySet()) {
      changed +=
          new RowDeleter(store)
              .deleteCells(store.names().archive(view), row -> removal(row, unwanted));
    }
    return changed;
  }

  private Delete removal(Result row, BiPredicate<Entry, Integer> unwanted) {
    Delete delete = new Delete(row.getRow());
    decode(row)
        .ifPresent(
            entry -> {
              for (int i = 0; i < entry.view().features().size(); i++) {
                if (entry.profile().values()[i] != null && unwanted.test(entry, i)) {
                  delete.addColumns(
                      SCHEMA.family, Bytes.toBytes(entry.view().features().get(i).name()));
                }
              }
            });
    return delete;
  }

  /**
   * Scans the rows to archive. While an erasure is unfinished in the view, this leaves out the keys
   * and values that may contain the erased id.
   */
  private Stream<Profile> profilesToCopy(ViewSchema view, Predicate<Profile> wanted) {
    Remnants remnants = new Remnants(store);
    List<Remnant> all = remnants.in(view.name());
    List<Remnant> persisting = all.stream().filter(remnants::persists).toList();
    return store
        .profiles(view)
        .find(KeyRange.ALL)
        .map(ProfileLookup.Found::profile)
        .filter(wanted)
        .filter(profile -> all.stream().noneMatch(remnant -> remnant.isKeyFromId(profile.key())))
        .map(profile -> without(persisting, view, profile));
  }

  private static Profile without(List<Remnant> remnants, ViewSchema view, Profile profile) {
    @Nullable Object[] values = profile.values().clone();
    for (Remnant remnant : remnants) {
      if (remnant.mayAffect(profile.key())) {
        for (int i = 0; i < values.length; i++) {
          values[i] =
              remnant.qualifiers().contains(view.features().get(i).name()) ? null : values[i];
        }
      }
    }
    return new Profile(profile.key(), profile.asOf(), values, null);
  }

  /**
   * Archives a user's events. The copies get new cell timestamps, so the archive's TTL starts now.
   */
  private long copyEvents(String user, boolean withUndeclared) {
    TableName table = store.names().eventArchive();
    boolean packed = store.settings().get(StoreSettings.PACK_EVENTS);
    IdentityHashMap<EventSchema, EventRowCodec> encoders = new IdentityHashMap<>();
    long count = 0;
    try (Stream<StoredEvent> events = reader.latest(user, Integer.MAX_VALUE)) {
      for (Iterator<StoredEvent> rest = events.iterator(); rest.hasNext(); ) {
        List<Put> copies = new ArrayList<>();
        while (rest.hasNext() && copies.size() < EVENT_BATCH_SIZE) {
          StoredEvent row = rest.next();
          copies.add(
              encoders
                  .computeIfAbsent(row.schema(), EventRowCodec::new)
                  .encode(
                      row.key(), withUndeclared ? row.event() : row.event().declaredOnly(), packed)
                  .toPut(HConstants.LATEST_TIMESTAMP));
        }
        store.calls().await(store.connection().getTable(table).putAll(copies), "write to " + table);
        count += copies.size();
      }
    }
    return count;
  }

  private Optional<Entry> decode(Result row) {
    return Optional.ofNullable(SCHEMA.in(row))
        .flatMap(id -> store.meta().value(SCHEMAS, Bytes.toString(id), ViewSchema.class))
        .flatMap(
            view ->
                new ProfileRows(view, List.of(), Map.of(), false)
                    .decode(row)
                    .map(
                        profile -> {
                          String date =
                              ProfileKeys.parse(row.getRow(), view.keys().size() + 1)
                                  .get(view.keys().size());
                          return new Entry(
                              LocalDate.parse(date, DateTimeFormatter.BASIC_ISO_DATE),
                              view,
                              profile);
                        }));
  }
}
