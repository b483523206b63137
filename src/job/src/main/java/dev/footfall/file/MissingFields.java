package dev.footfall.file;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.FootfallException;
import dev.footfall.event.Excerpt;
import dev.footfall.event.RawRecord;
import dev.footfall.format.JsonSyntax;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * Finds the declared columns that no JSON record of an input has. Such a column would always be
 * NULL, which usually means that its name is misspelled. A field whose value is null counts as
 * present.
 */
final class MissingFields {
  /**
   * Limits the memory used when field names are data, as in an object that is keyed by product id.
   */
  private static final int MAX_PATHS = 10_000;

  private final EventTable table;
  private final List<EventTable.Field> absent;
  private final Set<String> paths = new LinkedHashSet<>();

  MissingFields(EventTable table) {
    this.table = table;
    this.absent = new ArrayList<>(table.fields());
  }

  /** Reads until every column has been seen, or to the end of the file. */
  void read(JsonFile file) throws IOException {
    while (!absent.isEmpty()) {
      RawRecord record = file.next();
      if (record == null) {
        return;
      }
      collectPaths(Objects.requireNonNull(record.value()));
    }
  }

  /**
   * Returns a warning for each missing column. Throws instead if the input has the same name in
   * another style, such as productId for product_id.
   */
  List<String> warnings(Path input) {
    return paths.isEmpty()
        ? List.of()
        : absent.stream().map(field -> warning(input, field)).toList();
  }

  private void collectPaths(byte[] record) {
    try (JsonParser parser = JsonSyntax.PARSERS.createParser(record)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        collectObjectPaths(parser, "");
      }
    } catch (IOException ignored) {
      // The decoder rejects this record, with the reason.
    }
  }

  private void collectObjectPaths(JsonParser parser, String prefix) throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      String path = prefix.isEmpty() ? name : prefix + name;
      if (paths.size() >= MAX_PATHS || paths.add(path)) {
        absent.removeIf(field -> field.source().equalsIgnoreCase(path));
      }
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        collectObjectPaths(parser, path + ".");
      } else {
        parser.skipChildren();
      }
    }
  }

  private String warning(Path input, EventTable.Field field) {
    String lack = "no record of %s has the field %s".formatted(input, field.source());
    String warning = "Warning: %s, so the column %s is always NULL.".formatted(lack, field.name());
    Optional<String> nearest =
        paths.stream()
            .filter(this::isUndeclared)
            .min(Comparator.comparingInt(path -> distance(field.source(), path)));
    if (nearest.isEmpty()) {
      return warning;
    }
    String found = Excerpt.of(nearest.get(), 200);
    String option = "'fields.%s' = '%s'".formatted(field.name(), found);
    if (normalize(found).equals(normalize(field.source()))) {
      throw new FootfallException(
          "The column %s would always be NULL: %s, but some have %s. Set %s."
              .formatted(field.name(), lack, found, option));
    }
    return "%s The nearest undeclared field is %s; to read it, set %s."
        .formatted(warning, found, option);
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
