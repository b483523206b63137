package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.file.FieldPaths.Content;
import dev.footfall.format.ChangeRecords;
import dev.footfall.format.JsonSyntax;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * Finds the declared columns that no JSON record or Parquet file of an input has. Such a column
 * would always be NULL, which usually means that its name is misspelled. A field whose value is
 * null counts as present. The fields of a ROW column are checked too.
 */
final class MissingFields {
  /**
   * Limits the memory used when field names are data, as in an object that is keyed by product id.
   */
  private static final int MAX_PATHS = 10_000;

  private static final int LISTED_PATHS = 40;

  private static final Set<String> REQUIRED =
      Set.of(EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_TIME);

  /** The source of a column, or a field inside that source if the column is a ROW. */
  private record Wanted(EventTable.Field column, String path) {
    boolean isWholeColumn() {
      return path.equals(column.source());
    }

    String name() {
      return column.name() + path.substring(column.source().length());
    }

    boolean isInside(String parent) {
      return path.regionMatches(true, 0, parent + ".", 0, parent.length() + 1);
    }
  }

  private final EventTable table;
  private final List<Wanted> absent = new ArrayList<>();
  private final Map<String, Content> paths = new LinkedHashMap<>();
  private final @Nullable String eventArray;
  private boolean sawJson;

  /** The format of the first record, if that is of a change log which the table does not expect. */
  private EventTable.@Nullable Format otherLog;

  MissingFields(EventTable table) {
    this.table = table;
    eventArray = EventOptions.eventArray(table);

    for (EventTable.Field field : table.fields()) {
      FieldPaths.ofType(
          field.source(),
          field.type(),
          null,
          (path, content) -> absent.add(new Wanted(field, path)));
    }
  }

  /** Reads until every column has been seen, or to the end of the file. */
  void read(JsonFile file) throws IOException {
    while (!absent.isEmpty()) {
      RawRecord record = file.next();
      if (record == null) {
        return;
      }
      byte[] value = Objects.requireNonNull(record.value());
      if (!sawJson && table.keyed()) {
        otherLog = logFormat(value).filter(format -> format != table.format()).orElse(null);
      }
      sawJson = true;
      if (table.format().changeLog()) {
        FieldPaths.ofChange(value, this::see);
      } else {
        FieldPaths.ofJson(value, eventArray, this::see);
      }
    }
  }

  /**
   * Takes note of a Parquet file's columns. An older file may lack a column that a newer one has.
   * Throws if the file lacks a column that every event needs, or has a column in another form.
   */
  void read(String file, List<Column> stored) {
    List<Column> columns = table.format().changeLog() ? FieldPaths.rowOf(stored) : stored;
    MissingFields alone = new MissingFields(table);
    FieldPaths.ofColumns(columns, eventArray, alone::see);
    FieldPaths.ofColumns(columns, eventArray, this::see);
    for (Wanted field : alone.absent) {
      alone.refuseOtherForm(field, "%s has no column %s".formatted(file, field.path()));
      boolean optional =
          field.name().equals(EventTable.USER_ID) && new EventOptions(table).acceptsAnonymous();
      if ((table.keyed() ? table.primaryKey() : REQUIRED).contains(field.name()) && !optional) {
        throw alone.noColumn(file, field);
      }
    }
  }

  /**
   * Returns a warning for each missing column. Throws instead if the input has the field in another
   * form, such as productId for product_id, or if it is all Parquet, whose columns are not
   * optional.
   */
  List<String> warnings(Location input) {
    if (otherLog != null) {
      // Advice to read after.id would give a table that never loses a row.
      return List.of(
          "Warning: %s looks like a change log. To read its changes and deletions, give the table %s 'format' = '%s'."
              .formatted(input, table.name(), otherLog.identifier()));
    }
    return paths.isEmpty()
        ? List.of()
        : absent.stream()
            .filter(
                field ->
                    absent.stream()
                        .noneMatch(
                            row ->
                                row.column().equals(field.column()) && field.isInside(row.path())))
            .map(field -> warning(input, field))
            .toList();
  }

  private static Optional<EventTable.Format> logFormat(byte[] record) {
    try {
      return ChangeRecords.formatOf(JsonSyntax.value(record));
    } catch (BadRecord malformed) {
      return Optional.empty();
    }
  }

  private void see(String path, Content given) {
    // In a change log, a path does lead into the text of a JSON column.
    Content content = given == Content.TEXT && table.format().changeLog() ? Content.MAP : given;
    if (paths.containsKey(path)) {
      paths.merge(path, content, (first, later) -> first == Content.OTHER ? later : first);
      return;
    } else if (paths.size() < MAX_PATHS) {
      paths.put(path, content);
    }
    absent.removeIf(
        field ->
            field.path().equalsIgnoreCase(path)
                || (content == Content.MAP && field.isInside(path)));
  }

  private String warning(Location input, Wanted field) {
    String lack = "no record of %s has the field %s".formatted(input, field.path());
    refuseOtherForm(field, lack);
    if (!sawJson && field.isWholeColumn()) {
      throw noColumn(input.toString(), field);
    }
    String warning = "Warning: %s, so the column %s is always NULL.".formatted(lack, field.name());
    return nearest(field)
        .map(
            found ->
                "%s The nearest undeclared field is %s; to read it, %s."
                    .formatted(warning, found, advice(field, found)))
        .orElse(warning);
  }

  private void refuseOtherForm(Wanted field, String lack) {
    String alwaysNull = "The column %s would always be NULL: %s".formatted(field.name(), lack);
    paths.forEach(
        (path, content) -> {
          if (content == Content.TEXT && field.isInside(path)) {
            throw new FootfallException(
                ("%s, because %s is text. If the text is JSON, declare a STRING column for it, and"
                        + " compute %s with JSON_VALUE(that_column, '$%s').")
                    .formatted(
                        alwaysNull, path, field.name(), field.path().substring(path.length())));
          } else if (content == Content.ARRAY && field.isInside(path)) {
            throw new FootfallException(
                "%s, because %s is an array. If each of its elements is an event, set 'events-in' = '%<s'. Otherwise declare an ARRAY column for it."
                    .formatted(alwaysNull, path));
          }
        });
    String found = nearest(field).orElse("");
    if (normalize(found).equals(normalize(field.path()))) {
      throw new FootfallException(
          "%s, but %s %s. %s."
              .formatted(
                  alwaysNull,
                  sawJson ? "some have" : "it has",
                  found,
                  StringUtils.capitalize(advice(field, found))));
    }
  }

  private FootfallException noColumn(String input, Wanted field) {
    return new FootfallException(
        "%s has no column %s; it has %s%s. Name a column's source with 'fields.<column>'."
            .formatted(
                input,
                field.path(),
                paths.keySet().stream().limit(LISTED_PATHS).collect(Collectors.joining(", ")),
                paths.size() > LISTED_PATHS ? " and more" : ""));
  }

  private Optional<String> nearest(Wanted field) {
    return paths.keySet().stream()
        .filter(this::isUndeclared)
        .min(Comparator.comparingInt(path -> distance(field.path(), path)))
        .map(path -> Excerpt.of(path, 200));
  }

  private static String advice(Wanted field, String found) {
    return field.isWholeColumn()
        ? "set 'fields.%s' = '%s'".formatted(field.name(), found)
        : "give the ROW's field that name";
  }

  private boolean isUndeclared(String path) {
    String dotted = path.toLowerCase(Locale.ROOT) + ".";
    return table.fields().stream()
        .map(field -> field.source().toLowerCase(Locale.ROOT) + ".")
        .noneMatch(source -> source.startsWith(dotted));
  }

  /**
   * Returns the edit distance between two paths. The same field name at another depth has distance
   * 1, so it is the best match after the same path.
   */
  private static int distance(String source, String path) {
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    return Math.min(
        edits.apply(normalize(source), normalize(path)),
        1 + edits.apply(normalize(last(source)), normalize(last(path))));
  }

  private static String last(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  /**
   * Removes letter case and word separators. Leading separators are kept, because _id and id are
   * different fields.
   */
  private static String normalize(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("(?<=[^-_ .])[-_ ]+", "");
  }
}
