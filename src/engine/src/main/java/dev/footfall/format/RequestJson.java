package dev.footfall.format;

import static dev.footfall.format.BadRequestException.CONTEXT;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.Limits;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * Reads the body of a request to a request view, {@code {"context": {...}, "rows": [{...}]}}. A
 * value is read as an event's is, so an id finds the key that events made. This is the per-request
 * path, so it makes one pass over the tokens and builds no tree.
 *
 * <p>An absent column is NULL. With no {@code rows}, the context is the only row.
 */
public final class RequestJson {
  public static final int MOST_ROWS = 1000;

  private static final String SHAPE =
      "The body must be as in {\"context\": {\"user_id\": 7}, \"rows\": [{\"product_id\": 31}]}.";
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final int LONGEST_SHOWN_NAME = 200;
  private static final int MOST_IGNORED_NAMES = 100;
  private static final int NOWHERE = -2;

  /** A factory keeps thousands of the names that it has seen, so they must be short. */
  private static final JsonFactory PARSERS =
      JsonSyntax.PARSERS
          .rebuild()
          .streamReadConstraints(
              JsonSyntax.PARSERS
                  .streamReadConstraints()
                  .rebuild()
                  .maxNameLength(Limits.KEY_BYTES)
                  .build())
          .build();

  /**
   * What a caller asked for.
   *
   * @param rows the values of the request's columns. The rows share the values of the context.
   * @param ignored the first few names that were sent but are not columns
   */
  public record Request(List<@Nullable Object[]> rows, List<String> ignored) {}

  private final RequestView view;
  private final boolean ignoreUnknown;
  private final JsonValues json;
  private final JsonParser parser;
  private final Map<String, ColumnReader> columns = new LinkedHashMap<>();
  private final @Nullable Object[] context;
  private final List<@Nullable Object[]> rows = new ArrayList<>();
  private final Set<String> ignored = new LinkedHashSet<>();

  /** For each column, the latest row that gave it, or CONTEXT, or NOWHERE. */
  private final int[] givenIn;

  private long contextBytes;

  private RequestJson(RequestView view, ZoneId zone, boolean ignoreUnknown, JsonValues json) {
    this.view = view;
    this.ignoreUnknown = ignoreUnknown;
    this.json = json;
    parser = json.parser();
    ScalarParser scalars = CellParser.scalars(zone);
    for (Column column : view.request()) {
      String name = column.name();
      columns.put(name, new ColumnReader(columns.size(), name, name, column.type(), scalars));
    }
    context = new Object[columns.size()];
    givenIn = new int[columns.size()];
    Arrays.fill(givenIn, NOWHERE);
  }

  /**
   * Parses a body.
   *
   * @param zone that of the times that have no offset
   * @param ignoreUnknown whether to skip a field that is not a column, instead of refusing it
   * @throws BadRequestException if a row or a column is at fault
   * @throws RequestTooLargeException if it has too many rows, or too many for its context
   * @throws FootfallException if it has another shape
   */
  public static Request parse(byte[] body, RequestView view, ZoneId zone, boolean ignoreUnknown) {
    int mark = BYTE_ORDER_MARK.length;
    boolean marked = Arrays.mismatch(body, BYTE_ORDER_MARK) == mark;
    try (JsonValues json =
        new JsonValues(marked ? Arrays.copyOfRange(body, mark, body.length) : body, PARSERS)) {
      return new RequestJson(view, zone, ignoreUnknown, json).read();
    } catch (IOException e) {
      throw new FootfallException("The body cannot be read: " + explain(e) + ".", e);
    }
  }

  private Request read() throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      throw new FootfallException(SHAPE);
    }
    Set<String> parts = new HashSet<>();
    for (String part = parser.nextFieldName(); part != null; part = parser.nextFieldName()) {
      if (!parts.add(part)) {
        throw new FootfallException("The body has '" + part + "' twice. Send it once.");
      }
      parser.nextToken();
      switch (part) {
        case "context" -> readContext();
        case "rows" -> readRows();
        default ->
            throw new FootfallException(
                "The body cannot have the field " + Excerpt.quoted(part) + ". " + SHAPE);
      }
    }
    if (parser.nextToken() != null) {
      throw new FootfallException("More follows the body's JSON object. " + SHAPE);
    }
    boolean hasRows = parts.contains("rows");
    if (!hasRows) {
      rows.add(context);
    }
    requireSmallContext();
    columns.values().forEach(column -> complete(column, hasRows));
    return new Request(rows, List.copyOf(ignored));
  }

  private void readContext() throws IOException {
    if (!parser.hasToken(JsonToken.VALUE_NULL)) {
      readColumns(CONTEXT, context);
    }
  }

  /** Null is refused, because some languages write it for no rows and others for no field. */
  private void readRows() throws IOException {
    if (!parser.isExpectedStartArrayToken()) {
      throw new FootfallException(
          "'rows' must be an array of objects. Leave it out to get one row, for the context alone.");
    }
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      if (rows.size() == MOST_ROWS) {
        throw new RequestTooLargeException(
            "A request has at most " + MOST_ROWS + " rows. Send them in several requests.");
      }
      @Nullable Object[] row = new Object[context.length];
      readColumns(rows.size(), row);
      rows.add(row);
    }
  }

  private void readColumns(int row, @Nullable Object[] cells) throws IOException {
    if (!parser.isExpectedStartObjectToken()) {
      throw new BadRequestException(row, null, "must be an object of columns and their values");
    }
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      ColumnReader column = columns.get(name);
      if (column == null) {
        skipUnknown(row, Excerpt.of(name, LONGEST_SHOWN_NAME));
      } else {
        noteGiven(row, column);
        cells[column.index()] = readValue(row, column);
      }
    }
  }

  private @Nullable Object readValue(int row, ColumnReader column) {
    try {
      parser.nextToken();
      int start = row == CONTEXT ? json.start() : 0;
      Object value = json.read(column.type(), column.scalars());
      if (row == CONTEXT) {
        contextBytes += parser.currentLocation().getByteOffset() - start;
      }
      return value;
    } catch (BadRecord e) {
      throw new BadRequestException(row, column.name(), e.rejection().detail());
    } catch (IOException e) {
      throw new BadRequestException(row, column.name(), explain(e));
    }
  }

  private void noteGiven(int row, ColumnReader column) {
    int earlier = givenIn[column.index()];
    if (earlier == row) {
      throw new BadRequestException(row, column.name(), "is given twice. Send it once");
    } else if (earlier != NOWHERE && (earlier == CONTEXT || row == CONTEXT)) {
      throw new BadRequestException(
          Math.max(row, earlier),
          column.name(),
          "is also in the context. Send it in the context or in the rows, but not in both");
    }
    givenIn[column.index()] = row;
  }

  private void skipUnknown(int row, String name) throws IOException {
    if (!ignoreUnknown) {
      throw new BadRequestException(row, name, noSuchColumn(view, name));
    } else if (ignored.size() < MOST_IGNORED_NAMES) {
      ignored.add(name);
    }
    parser.nextToken();
    parser.skipChildren();
  }

  /** Says that the view takes no such column, and names the near one, or else all of them. */
  public static String noSuchColumn(RequestView view, String name) {
    List<String> names = view.request().stream().map(Column::name).toList();
    ToIntFunction<String> edits =
        other ->
            LevenshteinDistance.getDefaultInstance()
                .apply(name.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    return view.name()
        + " takes no such column. "
        + names.stream()
            .min(Comparator.comparingInt(edits))
            .filter(nearest -> edits.applyAsInt(nearest) <= Math.max(1, nearest.length() / 3))
            .map(nearest -> "Did you mean " + nearest + "?")
            .orElseGet(() -> "It takes " + String.join(", ", names) + ".");
  }

  /** Each row's expressions may copy the context, so a small body could fill the heap. */
  private void requireSmallContext() {
    if (contextBytes * rows.size() > Limits.REPEATED_BYTES) {
      throw new RequestTooLargeException(
          ("The context counts once for each row, up to %d bytes in all. This one has %d bytes, so"
                  + " send at most %d rows with it.")
              .formatted(
                  Limits.REPEATED_BYTES, contextBytes, Limits.REPEATED_BYTES / contextBytes));
    }
  }

  /** Gives every row the context's value, and checks NOT NULL. */
  private void complete(ColumnReader column, boolean hasRows) {
    int index = column.index();
    boolean shared = givenIn[index] == CONTEXT || !hasRows;
    boolean required = view.required().contains(column.name());
    for (int row = 0; row < rows.size(); row++) {
      @Nullable Object[] cells = rows.get(row);
      if (shared) {
        cells[index] = context[index];
      }
      if (required && cells[index] == null) {
        throw new BadRequestException(
            shared ? CONTEXT : row, column.name(), "needs a value, because it is NOT NULL");
      }
    }
  }

  private static String explain(IOException failure) {
    String detail = JsonSyntax.explain(failure).rejection().detail();
    return failure instanceof StreamConstraintsException
        ? detail + ", or a name longer than " + Limits.KEY_BYTES + " bytes"
        : detail;
  }
}
