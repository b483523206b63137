package dev.footfall.store.event;

import dev.footfall.FootfallException;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.event.VersionReader.AsOf;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import dev.footfall.value.ValueType;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Reads the current rows of one keyed table by key, with no definitions file. It holds a snapshot
 * of the table's history, and is safe for use by many threads.
 */
public final class CurrentRows {
  private final VersionReader reader;
  private final KeyedHistory history;
  private final ParsingRules rules;

  private CurrentRows(VersionReader reader, KeyedHistory history) {
    this.reader = reader;
    this.history = history;
    rules = Objects.requireNonNull(history.newestStream().parsingRules());
  }

  /**
   * Finds a keyed table by its name, or by its pipeline's name, a dot and its name. If several
   * pipelines read the same rows under that name, the one that is most up to date is used.
   */
  public static CurrentRows of(String name, StoredCatalog catalog, VersionReader reader) {
    catalog.requireInstalled();
    List<StoredStream> streams = catalog.histories().streams();
    List<KeyedHistory> all = tables(catalog, streams);
    List<KeyedHistory> named =
        all.stream()
            .filter(
                table -> name.equals(table.newestStream().table()) || name.equals(fullName(table)))
            .toList();
    if (named.isEmpty()) {
      throw new FootfallException(
          "No keyed table '"
              + name
              + "' is stored."
              + (all.isEmpty()
                  ? ""
                  : all.stream()
                      .map(table -> table.newestStream().table())
                      .distinct()
                      .collect(Collectors.joining(", ", " Name one of these: ", ""))));
    } else if (!named.stream()
        .allMatch(table -> table.newestStream().holdsSameRowsAs(named.get(0).newestStream()))) {
      throw new FootfallException(
          "Several pipelines have a keyed table '%s'. Name one of these: %s"
              .formatted(
                  name,
                  named.stream().map(CurrentRows::fullName).collect(Collectors.joining(", "))));
    }
    History freshest =
        named.stream()
            .map(KeyedHistory::history)
            .max(Comparator.comparingLong(history -> catalog.currentAt(history.pipeline())))
            .orElseThrow();
    return new CurrentRows(reader, KeyedHistory.asRead(freshest, catalog).withLoads(streams));
  }

  /** Returns the pipelines' keyed tables, and those that have only been backfilled. */
  private static List<KeyedHistory> tables(StoredCatalog catalog, List<StoredStream> streams) {
    List<KeyedHistory> tables = new ArrayList<>();
    for (StoredPipeline pipeline : catalog.pipelines()) {
      for (Manifest.Table table : pipeline.manifest().tables()) {
        catalog
            .histories()
            .recorded(new TableKey(pipeline.name(), table.id()))
            .filter(History::keyed)
            .ifPresent(history -> tables.add(new KeyedHistory(history)));
      }
    }
    // Newest first, so that a backfill under a corrected key hides the one before it.
    for (int i = streams.size() - 1; i >= 0; i--) {
      StoredStream load = streams.get(i);
      if (load.finishedLoad()
          && load.keyed() != null
          && tables.stream().noneMatch(table -> table.newestStream().isOfSameTable(load))) {
        tables.add(KeyedHistory.ofLoad(load));
      }
    }
    return tables;
  }

  private static String fullName(KeyedHistory table) {
    return table.history().pipeline() + "." + table.newestStream().table();
  }

  public List<Column> columns() {
    return rules.columns();
  }

  public List<String> keyColumns() {
    return Objects.requireNonNull(rules.keyed()).columns();
  }

  /**
   * Returns each key's row, or empty if it has none or has been deleted.
   *
   * @param keys for each key, the text of each of its columns, as a user would type it
   */
  public List<Optional<CurrentRow>> get(List<List<String>> keys, Deadline deadline) {
    return reader
        .find(keys.stream().map(key -> AsOf.newest(text(key))).toList(), history, () -> deadline)
        .stream()
        .map(
            found ->
                found.versions().stream()
                    .findFirst()
                    .map(EventCopies.Copy::row)
                    .filter(row -> !row.isDeletion())
                    .map(row -> CurrentRow.of(row, rules.fields())))
        .toList();
  }

  private String text(List<String> typed) {
    List<String> columns = keyColumns();
    if (typed.size() != columns.size()) {
      throw new FootfallException(
          "The key of %s is (%s).".formatted(rules.table(), String.join(", ", columns)));
    }
    Object[] values = typed.toArray(new Object[0]);
    for (EventTable.Field field : rules.fields()) {
      int index = columns.indexOf(field.name());
      if (index >= 0 && field.type().kind() != ValueType.Kind.STRING) {
        values[index] =
            TypedKeys.value(
                new Column(field.name(), field.type()), typed.get(index), ZoneOffset.UTC);
      }
    }
    return ViewKey.of(values);
  }
}
