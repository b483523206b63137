package dev.footfall.erasure;

import dev.footfall.event.EventRow;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.format.StoredDecoder;
import dev.footfall.format.StoredTable;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Profile;
import dev.footfall.schema.Subscription;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Aliases;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ValueText;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a user's events, keys and aliases in one table of a pipeline. It only reads. */
final class UserSearch {
  private final Store store;
  private final Definitions definitions;
  private final EventTable table;
  private final Set<UserField> ownFields;
  private final Map<String, IdExposure> views;
  private final History history;
  private final ClassLoader userCode;
  private final Evaluations evaluations;
  private final Map<EventSchema, StoredDecoder> decoders = new HashMap<>();

  /**
   * Returns a search for each of a pipeline's tables. Throws if its stored definitions do not
   * compile in this process, for example because a function's jar is missing.
   */
  static List<UserSearch> of(Store store, StoredPipeline pipeline) {
    Definitions definitions =
        DefinitionCompiler.compile(pipeline.manifest(), store.catalog().models()::read);
    return TableHistory.of(store.catalog(), pipeline, definitions.tables()).stream()
        .map(source -> new UserSearch(store, definitions, source))
        .toList();
  }

  private UserSearch(Store store, Definitions definitions, TableHistory source) {
    this.store = store;
    this.definitions = definitions;
    table = source.table();
    history = source.history();
    userCode = Thread.currentThread().getContextClassLoader();
    evaluations = new Evaluations(userCode);
    ownFields = UserField.of(table);
    views = readers().collect(Collectors.toMap(View::name, this::exposure));
  }

  Definitions definitions() {
    return definitions;
  }

  EventTable table() {
    return table;
  }

  /** Returns the fields from which the pipeline's current event table reads {@code user_id}. */
  Set<UserField> ownFields() {
    return ownFields;
  }

  /** Returns those of the fields that belong to the pipeline's topic. */
  Set<UserField> inTopic(Set<UserField> fields) {
    return fields.stream()
        .filter(field -> Subscription.overlap(field.topic(), table.topic()))
        .collect(Collectors.toSet());
  }

  /**
   * Returns the fields that contain the pipeline's user ids, in its current topic and in the topics
   * that it read before.
   */
  Set<UserField> userFields() {
    Set<UserField> fields = new HashSet<>(ownFields);
    for (StoredStream stream : history.streams()) {
      ownFields.forEach(field -> fields.add(field.in(stream.topic())));
      ParsingRules rules = stream.parsingRules();
      if (rules != null) {
        fields.addAll(rules.userFields(stream.topic()));
      }
    }
    return fields;
  }

  /** Returns an {@link IdExposure} for each view that reads the table, by view name. */
  Map<String, IdExposure> views() {
    return views;
  }

  /**
   * Decodes those of the stored events that are in the pipeline's history, using its current event
   * table.
   */
  List<EventRow> rows(List<StoredEvent> events) {
    return inHistory(events).stream()
        .flatMap(stored -> Stream.ofNullable(decoder(stored.schema()).read(stored.event()).row()))
        .toList();
  }

  /** Returns those of the stored events or versions that are in the table's history. */
  List<StoredEvent> inHistory(List<StoredEvent> events) {
    return events.stream().filter(stored -> stored.streamIn(history) != null).toList();
  }

  /**
   * Like {@link #rows}, but keeps only the rows whose {@code user_id} is this user under the
   * current event table.
   */
  List<EventRow> rowsOf(String user, List<StoredEvent> events) {
    return rows(events).stream()
        .filter(row -> user.equals(row.version() == null ? row.user() : row.version().owner()))
        .toList();
  }

  /** Returns the user's key in each view that has {@code user_id} itself as a key column. */
  Stream<Aliases.Key> plainKeys(String user) {
    return readers()
        .filter(view -> definitions.userColumn(view) >= 0)
        .map(view -> new Aliases.Key(view.name(), definitions.userColumn(view), user));
  }

  /**
   * Returns the key values and field values, other than the id itself, that identify the user. A
   * view's row may outlive its events, so aliases come not only from the events, but also from the
   * id and from the keys stored in the view.
   */
  Aliases aliases(String user, List<StoredEvent> events) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    rowsOf(user, events).forEach(row -> rows.add(row.cells()));
    Optional<Integer> field = UserKeys.soleField(table).map(table.fields()::indexOf);
    if (table.indexOf(EventTable.USER_ID) >= 0) {
      rowWith(table.indexOf(EventTable.USER_ID), user, user).ifPresent(rows::add);
    }
    field.flatMap(index -> rowWith(index, user, user)).ifPresent(rows::add);
    Aliases found = new Aliases(new HashSet<>(), new HashSet<>());
    for (View view : readers().toList()) {
      int column = exposure(view).ownerColumn();
      if (column < 0 || definitions.userColumn(view) >= 0) {
        continue;
      }
      for (Branch branch : view.branchesOf(table.name())) {
        Expression key = branch.keys().get(column);
        if (key instanceof ColumnReference cell && cell.index() < table.fields().size()) {
          rows.addAll(rowsFromKeys(view, column, cell.index(), user));
        }
        rows.stream()
            .flatMap(row -> evaluations.text(key, row).stream())
            .forEach(text -> found.keys().add(new Aliases.Key(view.name(), column, text)));
      }
    }
    field.ifPresent(
        index ->
            rows.stream()
                .flatMap(row -> Stream.ofNullable(row[index]))
                .map(ValueText::format)
                .filter(text -> !text.equals(user))
                .forEach(
                    text ->
                        ownFields.forEach(it -> found.values().add(new Aliases.Value(it, text)))));
    return found;
  }

  /**
   * Returns the latest event time that an expired event can have, or {@link Long#MIN_VALUE} if no
   * event has expired.
   */
  long expiredUntil() {
    return Completeness.ofExpiry(history, HistoryExtent.all(history), store.eventTtl()).expired();
  }

  /**
   * Scans a view that is keyed by the field from which {@code user_id} is computed, and returns an
   * event row for each key that gives this user.
   */
  private List<@Nullable Object[]> rowsFromKeys(View view, int column, int cell, String user) {
    try (Stream<Profile> profiles = store.tolerantProfiles(view.schema()).scan(KeyRange.ALL)) {
      return profiles
          .flatMap(profile -> rowWith(cell, profile.key().get(column), user).stream())
          .toList();
    }
  }

  /**
   * Builds an event row from the text of one column, and evaluates the computed columns. Returns
   * empty unless the row's {@code user_id} is this user.
   */
  private Optional<@Nullable Object[]> rowWith(int cell, String text, String user) {
    List<Column> columns = table.columns();
    @Nullable Object[] row = new Object[columns.size()];
    try {
      row[cell] = ValueText.parse(columns.get(cell).type(), text);
    } catch (IllegalArgumentException | DateTimeException ofAnotherType) {
      return Optional.empty();
    }
    for (int i = table.fields().size(); i < row.length; i++) {
      if (i != cell) {
        row[i] =
            evaluations
                .value(table.computed().get(i - table.fields().size()).value(), row)
                .orElse(null);
      }
    }
    Object id = row[table.indexOf(EventTable.USER_ID)];
    return id != null && ValueText.format(id).equals(user) ? Optional.of(row) : Optional.empty();
  }

  private Stream<View> readers() {
    return definitions.views().stream().filter(view -> view.tables().contains(table.name()));
  }

  private IdExposure exposure(View view) {
    return new IdExposure(definitions, view, table, evaluations);
  }

  private StoredDecoder decoder(EventSchema schema) {
    return decoders.computeIfAbsent(
        schema,
        unused -> {
          EventTable storedTable = table.storedAs(schema.topic(), schema.fields());
          return new StoredDecoder(
              new StoredTable(storedTable, schema.keepsUndeclared(), false),
              table,
              history.corrections(),
              userCode);
        });
  }
}
