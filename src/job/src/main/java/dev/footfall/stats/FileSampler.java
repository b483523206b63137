package dev.footfall.stats;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.file.InputTable;
import dev.footfall.file.TableRow;
import dev.footfall.format.DottedThousands;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewKey;
import dev.footfall.stats.RowSample.Row;
import dev.footfall.stats.RowSample.Unknown;
import dev.footfall.store.hbase.Salt;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Samples a training set, in memory that does not grow with the file. The same file always gives
 * the same sample.
 *
 * <p>A table has one row for each key, and a training set has more rows for the busier keys. So
 * that the two can be compared, the sample has one random row of each of the keys with the lowest
 * hashes. If the file lacks the key columns, each row is a key.
 */
final class FileSampler {
  /** Python writes the strings of a list in single quotes. */
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** One of the rows of a key, and how many the key has had. */
  private record Choice(Row row, int among) {}

  private final Subject subject;
  private final InputTable table;
  private final Instant now;
  private final Consumer<String> warnings;
  private final Map<String, Column> columns = new HashMap<>();
  private final List<Column> keys;
  private final Optional<Column> asOf;
  private final TreeMap<Long, Choice> chosen = new TreeMap<>();
  private final SplittableRandom random = new SplittableRandom(0);
  private long read;

  FileSampler(Subject subject, InputTable table, Instant now, Consumer<String> warnings) {
    this.subject = subject;
    this.table = table;
    this.now = now;
    this.warnings = warnings;
    List<Column> found =
        subject.view().keys().stream().flatMap(key -> find(key.name()).stream()).toList();
    keys = found.size() == subject.view().keys().size() ? found : List.of();
    asOf = find("as_of");
    subject.view().features().stream().filter(Subject::isFeature).forEach(this::match);
    if (columns.isEmpty()) {
      throw new FootfallException(
          "The file has none of the features of %s. Choose its view with --view. It has: %s"
              .formatted(
                  subject.view().name(),
                  String.join(
                      ", ",
                      table.columns().stream().map(each -> Excerpt.quoted(each.name())).toList())));
    }
  }

  RowSample sample(int wanted) {
    table.forEach(row -> offer(row, wanted));
    List<Row> rows = chosen.values().stream().map(Choice::row).toList();
    List<Column> features = subject.view().features();
    for (int i = 0; i < features.size(); i++) {
      for (int row = 0; row < rows.size() && !columns.containsKey(features.get(i).name()); row++) {
        rows.get(row).values()[i] = Unknown.NOT_WRITTEN;
      }
    }
    return new RowSample(
        subject, now, rows, RowSample.Reach.ALL_ROWS, keys.isEmpty() ? -1 : subject.userColumn());
  }

  /** A name without its prefix means the feature that it means to {@code footfall get}. */
  private void match(Column feature) {
    String bare = feature.name().substring(feature.name().indexOf(':') + 1);
    boolean shadowed =
        !feature.name().equals("stat:" + bare)
            && subject.view().features().stream().anyMatch(it -> it.name().equals("stat:" + bare));
    find(feature.name())
        .or(() -> shadowed ? Optional.empty() : find(bare).filter(it -> !keys.contains(it)))
        .ifPresent(column -> columns.put(feature.name(), column));
  }

  private Optional<Column> find(String name) {
    List<Column> all = table.columns();
    return Stream.concat(
            all.stream().filter(column -> column.name().equals(name)),
            all.stream().filter(column -> plain(column.name()).equals(plain(name))))
        .findFirst();
  }

  /** Some libraries refuse a colon in a name, so people replace it. R does so by itself. */
  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ :.]", "");
  }

  private void offer(TableRow row, int wanted) {
    if (row.fault() != null) {
      throw new FootfallException(row.location() + ": " + row.fault() + ".");
    }
    List<String> key =
        keys.isEmpty()
            ? List.of(Long.toString(read++))
            : keys.stream().map(column -> InputTable.text(column.name(), row)).toList();
    long hash = ByteBuffer.wrap(Salt.md5(ViewKey.of(key.toArray()))).getLong();
    if (chosen.size() == wanted && hash > chosen.lastKey()) {
      return;
    }
    Choice earlier = chosen.get(hash);
    int among = earlier == null ? 1 : earlier.among() + 1;
    Row kept = earlier == null || random.nextInt(among) == 0 ? measure(key, row) : earlier.row();
    chosen.put(hash, new Choice(kept, among));
    if (chosen.size() > wanted) {
      chosen.pollLastEntry();
    }
  }

  private Row measure(List<String> key, TableRow row) {
    List<Column> features = subject.view().features();
    @Nullable Object[] values = new Object[features.size()];
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(features.get(i).name());
      if (column != null) {
        values[i] = measure(features.get(i), column, row);
      }
    }
    return new Row(key, values);
  }

  private @Nullable Object measure(Column feature, Column column, TableRow row) {
    ValueType type = feature.type();
    String text = InputTable.text(column.name(), row, type);
    if (text.isEmpty()) {
      return "".equals(row.cells().get(column.name())) && type.equals(ValueType.STRING) ? "" : null;
    }
    Scale scale = Scale.of(type);
    ZonedDateTime at = (scale == Scale.AGE ? asOf(row) : now).atZone(subject.zone());
    try {
      return switch (scale) {
        case NUMBER -> scale.measure(number(text, column, row), at);
        case SIZE -> size(feature, column, row);
        case AGE -> scale.measure(time(column, row), at);
        case TIME_OF_DAY -> scale.measure(LocalTime.parse(text.strip()), at);
        case CATEGORY -> scale.measure(type.equals(ValueType.STRING) ? text : flag(text), at);
        case PRESENCE -> scale.measure(text, at);
      };
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw new FootfallException(
          "%s: %s does not fit the type %s of %s. Correct the cell, or remove the column."
              .formatted(row.location(), Excerpt.quoted(text), type, feature.name()),
          e);
    }
  }

  private Instant asOf(TableRow row) {
    return asOf.map(column -> time(column, row)).orElse(now);
  }

  private Instant time(Column column, TableRow row) {
    try {
      return new DefaultTimes(subject.zone()).read(InputTable.text(column.name(), row).strip());
    } catch (BadRecord e) {
      throw new FootfallException(
          "%s: %s is not a time such as 2024-03-10T08:00:00+08:00. Correct it, or remove the column."
              .formatted(row.location(), column.name()),
          e);
    }
  }

  /** Between semicolons, a column of numbers such as 1.200 is taken for text, being ambiguous. */
  private static double number(String text, Column column, TableRow row) {
    if (column.type().equals(ValueType.STRING)
        && !(row.cells().get(column.name()) instanceof String)
        && DottedThousands.isAmbiguous(text)) {
      throw new FootfallException(
          "%s: the point in %s may mark thousands. Save the file with commas between its cells."
              .formatted(row.location(), Excerpt.quoted(text)));
    }
    return text.matches("(?i)-?inf(inity)?")
        ? Double.NaN
        : new BigDecimal(text.strip()).doubleValue();
  }

  private static boolean flag(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "1", "1.0" -> true;
      case "false", "0", "0.0" -> false;
      default -> throw new IllegalArgumentException("Not a boolean");
    };
  }

  /** Leaves the feature out if the cell is not JSON, as when pandas has printed a NumPy array. */
  private @Nullable Object size(Column feature, Column column, TableRow row) {
    Object cell = row.cells().get(column.name());
    if (cell instanceof Map<?, ?> map) {
      return map.size();
    } else if (cell instanceof List<?> list) {
      // pandas saves a column of dicts as a struct, with a field for every key of any row.
      boolean struct = column.type().kind() == ValueType.Kind.ROW;
      return struct ? (int) list.stream().filter(Objects::nonNull).count() : list.size();
    }
    Optional<JsonNode> json = container(String.valueOf(cell));
    if (json.isEmpty()) {
      columns.remove(feature.name());
      warnings.accept(
          "%s: %s is not JSON, so it is not compared. Save the file as Parquet or JSON Lines."
              .formatted(row.location(), feature.name()));
    }
    return json.map(JsonNode::size).orElse(null);
  }

  private static Optional<JsonNode> container(String text) {
    try {
      return Optional.of(JSON.readTree(text)).filter(JsonNode::isContainerNode);
    } catch (JsonProcessingException notJson) {
      return Optional.empty();
    }
  }
}
