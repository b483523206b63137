package dev.footfall.batch.load;

import dev.footfall.FootfallException;
import dev.footfall.admin.ImportedColumns;
import dev.footfall.admin.UserRows;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.file.InputTable;
import dev.footfall.file.KeyColumns;
import dev.footfall.file.TableRow;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.UserField;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.jspecify.annotations.Nullable;

/**
 * Writes the columns of a file into a view's rows, for the {@code import} command. The columns then
 * appear beside the features that pipelines compute.
 */
public final class Import {
  private static final int SAMPLED_KEYS = 1_000;
  private static final Pattern QUALIFIER = Pattern.compile("[^:\\s]+:\\S(.*\\S)?");

  /**
   * The counts that the command reports.
   *
   * @param rows the rows that were written
   * @param bad the rows that could not be read
   * @param ofErased the rows that were left out because their users have been erased
   * @param lifetime how long the view's table keeps a cell
   */
  public record Outcome(long rows, long bad, long ofErased, Duration lifetime) {}

  private final Store store;
  private final InputTable table;
  private final ImportedColumns imported;
  private final KeyColumns keys;

  /** Whether a key such as 7.0 stands for 7. */
  private final boolean dropsFractions;

  private final List<Column> sources = new ArrayList<>();
  private final ViewSchema schema;
  private final ZoneId zone;

  /**
   * Chooses a qualifier and a type for each column. Nothing is written until {@link #run}.
   *
   * @param prefix the qualifier's prefix for each column whose name has no colon
   * @param types the types that the user has given, by column name or qualifier. Any other column
   *     keeps its type from an earlier import, or else gets the inferred type.
   */
  public Import(
      Store store, String view, InputTable table, String prefix, Map<String, ValueType> types) {
    this.store = store;
    this.table = table;
    imported = new ImportedColumns(store, view);
    zone = store.catalog().zone();
    keys = new KeyColumns(table, imported.key(), zone);
    dropsFractions = keys.hasSecondSpelling() && !hasRowsAsSpelled(view);
    Map<String, ValueType> known =
        imported.current().stream().collect(Collectors.toMap(Column::name, Column::type));
    Map<String, ValueType> unused = new HashMap<>(types);
    Map<String, Column> features = new LinkedHashMap<>();
    for (Column column : table.columns()) {
      if (!keys.names().contains(column.name())
          && !column.name().startsWith("meta:")
          && !isIndex(column)) {
        String qualifier =
            column.name().contains(":") ? column.name() : prefix + ":" + column.name();
        ValueType type =
            ObjectUtils.firstNonNull(
                unused.remove(qualifier),
                unused.remove(column.name()),
                known.get(qualifier),
                column.type());
        if (!QUALIFIER.matcher(qualifier).matches()
            || qualifier.startsWith("meta:")
            || features.put(qualifier, new Column(qualifier, type)) != null) {
          throw new FootfallException(
              "The column '%s' cannot be stored as %s. Rename it, or give another --prefix."
                  .formatted(column.name(), qualifier));
        }
        sources.add(column);
      }
    }
    if (!unused.isEmpty() || features.isEmpty()) {
      throw new FootfallException(
          features.isEmpty()
              ? "The input has no columns besides the key."
              : "--type names no column of the input: " + unused.keySet());
    }
    schema = new ViewSchema(view, imported.key(), List.copyOf(features.values()));
  }

  public List<Column> columns() {
    return schema.features();
  }

  /**
   * Returns a warning for each column that is a STRING only because a few of its cells are not
   * numbers.
   */
  public List<String> warnings() {
    return IntStream.range(0, sources.size())
        .filter(i -> columns().get(i).type().equals(ValueType.STRING))
        .mapToObj(sources::get)
        .flatMap(
            source ->
                table.strayText(source.name()).stream()
                    .map(
                        location ->
                            "%s is mostly numbers, but is text because of %s. To leave such rows out, add --type '%1$s=DOUBLE'."
                                .formatted(source.name(), location)))
        .toList();
  }

  /**
   * Writes the rows. A bad row is reported to {@code badRows}, and the other rows are still
   * written.
   *
   * <p>The rows of erased users are left out, because the file does not say whether a row's data is
   * from before the erasure.
   *
   * @param staging the folder for a bulk load, or null to write with puts
   * @param withReturned whether to write the rows of erased users who have had events since their
   *     erasure
   */
  public Outcome run(@Nullable Staging staging, boolean withReturned, Consumer<String> badRows)
      throws IOException {
    requireGoodRow();
    imported.change(columns(), List.of());
    Erasures erasures = store.erasures().read();
    int user = imported.userColumn();
    AtomicLong rows = new AtomicLong();
    AtomicLong bad = new AtomicLong();
    AtomicLong erased = new AtomicLong();
    try (ImportWriter writer = new ImportWriter(store, schema, staging)) {
      table.forEach(
          Failable.<TableRow>asConsumer(
              row -> {
                Profile profile;
                try {
                  profile = read(row);
                } catch (FootfallException invalid) {
                  bad.incrementAndGet();
                  badRows.accept(row.location() + ": " + invalid.getMessage());
                  return;
                }
                if (erasedAt(schema, profile.key(), user, erasures) != Long.MIN_VALUE
                    && !(withReturned
                        && user >= 0
                        && hasReturned(profile.key().get(user), erasures))) {
                  erased.incrementAndGet();
                  return;
                }
                writer.write(profile.key(), profile.values());
                rows.incrementAndGet();
              }));
      writer.finish();
      long withdrawn = withdrawErasedSince(erasures, user, writer);
      return new Outcome(
          rows.get() - withdrawn, bad.get(), erased.get() + withdrawn, writer.lifetime());
    } finally {
      if (staging != null) {
        staging.delete(store);
      }
    }
  }

  /**
   * Deletes the imported cells of users who were erased during the import, and returns the number
   * of rows.
   */
  private long withdrawErasedSince(Erasures before, int user, ImportWriter writer) {
    Erasures now = store.erasures().read(before);
    List<List<String>> keys = new ArrayList<>();
    if (now.differsFrom(before)) {
      table.forEach(
          row -> {
            try {
              List<String> key = read(row).key();
              if (erasedAt(schema, key, user, now) > erasedAt(schema, key, user, before)) {
                keys.add(key);
              }
            } catch (FootfallException reportedAlready) {
              // A bad row was not written.
            }
          });
      writer.withdraw(keys);
    }
    return keys.size();
  }

  /**
   * Returns when the user of a row was last erased, or {@link Long#MIN_VALUE} if never.
   *
   * <p>If the view has no user column, a key column may still hold user ids. An erasure records
   * such keys only for the views that exist at the time. To cover newer views, a key column that is
   * named after a field from which user ids are read is also taken to hold them.
   *
   * @param userColumn the index of the user's id in the key, or -1
   */
  static long erasedAt(ViewSchema view, List<String> key, int userColumn, Erasures erasures) {
    long instant = erasures.instant(view.name(), key, userColumn);
    if (userColumn >= 0) {
      return instant;
    }
    for (UserField field : erasures.fields()) {
      for (int i = 0; i < key.size(); i++) {
        if (view.keys().get(i).name().equalsIgnoreCase(field.source())) {
          instant = Math.max(instant, erasures.instant(field, key.get(i)));
        }
      }
    }
    return instant;
  }

  /** Whether the view has a row under one of the first keys that end in .0, exactly as written. */
  private boolean hasRowsAsSpelled(String view) {
    List<Get> sample = new ArrayList<>();
    table.forEach(
        row -> {
          try {
            List<String> key = sample.size() < SAMPLED_KEYS ? keys.read(row) : List.of();
            if (!key.isEmpty() && !key.equals(keys.withoutFractions(key))) {
              sample.add(new Get(ProfileKeys.row(key)).setCheckExistenceOnly(true));
            }
          } catch (FootfallException reportedLater) {
            // A bad row is not written.
          }
        });
    TableName name = store.names().view(view);
    return store.exists(name)
        && store.reader(name).get(sample).stream()
            .anyMatch(row -> Boolean.TRUE.equals(row.getExists()));
  }

  private boolean hasReturned(String user, Erasures erasures) {
    return new UserRows(store, user)
        .events().stream().anyMatch(stored -> !erasures.covers(user, stored.event().time()));
  }

  /**
   * Throws if no row can be read. Changing a column's type hides its older cells, so a wrong type
   * must be detected before it is recorded.
   */
  private void requireGoodRow() {
    AtomicBoolean found = new AtomicBoolean();
    AtomicReference<String> example = new AtomicReference<>("");
    table.forEach(
        row -> {
          try {
            if (!found.get()) {
              read(row);
              found.set(true);
            }
          } catch (FootfallException invalid) {
            example.compareAndSet("", " " + row.location() + ": " + invalid.getMessage());
          }
        });
    if (!found.get()) {
      throw new FootfallException(
          "No row could be imported, and nothing has changed." + example.get());
    }
  }

  private Profile read(TableRow row) {
    String fault = row.fault();
    if (fault != null) {
      throw new FootfallException(fault + ".");
    }
    List<String> key = keys.read(row);
    @Nullable Object[] values = new Object[sources.size()];
    for (int i = 0; i < values.length; i++) {
      Column column = columns().get(i);
      Object value = InputTable.value(sources.get(i), row);
      if (value != null && !column.type().equals(sources.get(i).type())) {
        String text = InputTable.text(sources.get(i).name(), row, column.type());
        value = text.isEmpty() ? null : TypedKeys.value(column, text, zone);
      }
      values[i] = value;
    }
    return new Profile(dropsFractions ? keys.withoutFractions(key) : key, 0, values, null);
  }

  /** Returns whether the column holds the row numbers that pandas adds. */
  private static boolean isIndex(Column column) {
    return column.name().equals("column_1") || column.name().startsWith("__index_level_");
  }
}
