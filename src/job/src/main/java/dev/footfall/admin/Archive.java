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
import dev.footfall.store.meta.MetaTable;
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
 * Dated copies of a view's rows, and their users' events. A row names the schema that it was copied
 * under, so it reads the same however the view changes later.
 */
public final class Archive {
  private static final String ARCHIVES = "archives";
  private static final String SCHEMAS = "archive-schemas";
  private static final CellName SCHEMA = new CellName(ProfileRows.FAMILY, "meta:schema");
  private static final int EVENTS_AT_ONCE = 500;

  /** A profile as it was on a date. */
  public record Entry(LocalDate date, ViewSchema view, Profile profile) {}

  /** What a run has done. {@code kept} rows had been archived on that date before. */
  public record Copied(long profiles, long events, long kept) {}

  private final Store store;
  private final EventReader reader;

  public Archive(Store store) {
    this.store = store;
    reader = store.uncheckedEvents();
  }

  /** A row is written after its events, so one that is there is whole, and is left as it is. */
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
    int userColumn = store.catalog().claims().on(view.name()).get(0).userColumn();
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
        if (store.replies().await(archive.exists(new Get(ProfileKeys.row(key))), "read " + table)) {
          copied = new Copied(copied.profiles(), copied.events(), copied.kept() + 1);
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
            .replies()
            .await(
                archive.put(row.addColumn(SCHEMA.family, SCHEMA.qualifier, Bytes.toBytes(schema))),
                "write to " + table);
        copied = new Copied(copied.profiles() + 1, copied.events() + events, copied.kept());
      }
    }
    return copied;
  }

  /**
   * The rows whose first key column has this text, by key and then by date. The stream must be
   * closed.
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

  /** Newest first. The stream must be closed. */
  public Stream<StoredEvent> events(String user, int limit) {
    TableName table = store.names().eventArchive();
    return store.exists(table)
        ? new EventReader(store.reader(table), store.reader(store.names().index()), store.catalog())
            .rowsOf(user)
            .limit(limit)
        : Stream.empty();
  }

  /**
   * For every view that has an archive, though the view may be gone: the user's place in its key.
   */
  Map<String, Integer> userColumns() {
    return store.meta().readRow(ARCHIVES, Integer.class).entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, view -> view.getValue().value()));
  }

  /**
   * Removes the values that the test picks from the archives of all views. Returns how many rows
   * had any.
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

  /** While a view holds an erased user's id, the keys and values that may have it are left out. */
  private Stream<Profile> profilesToCopy(ViewSchema view, Predicate<Profile> wanted) {
    Remnants remnants = new Remnants(store);
    List<Remnant> all = remnants.in(view.name());
    List<Remnant> persisting = all.stream().filter(remnants::persists).toList();
    return store
        .profiles(view)
        .find(KeyRange.ALL)
        .map(ProfileLookup.Found::profile)
        .filter(wanted)
        .filter(profile -> all.stream().noneMatch(remnant -> remnant.isIn(profile.key())))
        .map(profile -> without(persisting, view, profile));
  }

  private static Profile without(List<Remnant> remnants, ViewSchema view, Profile profile) {
    @Nullable Object[] values = profile.values().clone();
    for (Remnant remnant : remnants) {
      if (remnant.reaches(profile.key())) {
        for (int i = 0; i < values.length; i++) {
          values[i] =
              remnant.qualifiers().contains(view.features().get(i).name()) ? null : values[i];
        }
      }
    }
    return new Profile(profile.key(), profile.asOf(), values, null);
  }

  /** The copies get new timestamps, so that the archive's TTL counts from now. */
  private long copyEvents(String user, boolean withUndeclared) {
    TableName table = store.names().eventArchive();
    boolean packed = store.settings().get(StoreSettings.PACK_EVENTS);
    IdentityHashMap<EventSchema, EventRowCodec> encoders = new IdentityHashMap<>();
    long count = 0;
    try (Stream<StoredEvent> events = reader.latest(user, Integer.MAX_VALUE)) {
      for (Iterator<StoredEvent> rest = events.iterator(); rest.hasNext(); ) {
        List<Put> copies = new ArrayList<>();
        while (rest.hasNext() && copies.size() < EVENTS_AT_ONCE) {
          StoredEvent row = rest.next();
          copies.add(
              encoders
                  .computeIfAbsent(row.schema(), EventRowCodec::new)
                  .encode(
                      row.key(), withUndeclared ? row.event() : row.event().declaredOnly(), packed)
                  .toPut(HConstants.LATEST_TIMESTAMP));
        }
        store
            .replies()
            .await(store.connection().getTable(table).putAll(copies), "write to " + table);
        count += copies.size();
      }
    }
    return count;
  }

  private Optional<Entry> decode(Result row) {
    return Optional.ofNullable(SCHEMA.in(row))
        .flatMap(id -> store.meta().read(SCHEMAS, Bytes.toString(id), ViewSchema.class))
        .map(MetaTable.Stored::value)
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
