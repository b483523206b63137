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
 * Finds the declared columns that no JSON record of an input has. A field that is null counts as
 * there.
 */
final class MissingFields {
  /** Bounds the memory where field names are data, as in a map by product. */
  private static final int MOST_PATHS = 10_000;

  private final EventTable table;
  private final List<EventTable.Field> absent;
  private final Set<String> paths = new LinkedHashSet<>();

  MissingFields(EventTable table) {
    this.table = table;
    this.absent = new ArrayList<>(table.fields());
  }

  /** Reads until every column has been met, or to the end. */
  void read(JsonFile file) throws IOException {
    while (!absent.isEmpty()) {
      RawRecord record = file.next();
      if (record == null) {
        return;
      }
      note(Objects.requireNonNull(record.value()));
    }
  }

  /** A warning for each absent column. Throws if the input has its name in another style. */
  List<String> warnings(Path input) {
    return paths.isEmpty()
        ? List.of()
        : absent.stream().map(field -> warning(input, field)).toList();
  }

  private void note(byte[] record) {
    try (JsonParser parser = JsonSyntax.PARSERS.createParser(record)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        noteObject(parser, "");
      }
    } catch (IOException ignored) {
      // The decoder rejects this record, with the reason.
    }
  }

  private void noteObject(JsonParser parser, String prefix) throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      String path = prefix.isEmpty() ? name : prefix + name;
      if (paths.size() >= MOST_PATHS || paths.add(path)) {
        absent.removeIf(field -> field.source().equalsIgnoreCase(path));
      }
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        noteObject(parser, path + ".");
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
    if (bare(found).equals(bare(field.source()))) {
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

  /** The same name at another depth comes just after the same path. */
  private static int distance(String source, String path) {
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    return Math.min(
        edits.apply(bare(source), bare(path)),
        1 + edits.apply(bare(last(source)), bare(last(path))));
  }

  private static String last(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  /** Marks before a name stay: _id is not another style of id. */
  private static String bare(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("(?<=[^-_ .])[-_ ]+", "");
  }
}
