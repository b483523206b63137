package dev.footfall.pipeline.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.text.Instants;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import dev.footfall.store.meta.Erasures;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Says which dead letters are of erased users. A rejected record has no user that the table vouches
 * for, so its text is searched: the user's field if that can be found, and otherwise every word.
 */
final class ErasedDeadLetters {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** A JSON field's name, and its value as a whole string or as a bare word. */
  private static final Pattern MEMBER =
      Pattern.compile(
          "\"([^\"]*+)\"\\s*+:\\s*+(?:(\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\")|([^\\s\",\\[\\]{}]++))");

  /** An id may have spaces or punctuation in it, so a text is split in several ways. */
  private static final List<Pattern> SEPARATORS =
      Stream.of("[\"']", "[,;|\\t\\r\\n]", "[^\\p{L}\\p{N}_.@+-]+").map(Pattern::compile).toList();

  /** A value, with its whole path or, from broken JSON, with the last part of it. */
  private record Cell(String name, String text, boolean wholePath) {
    boolean isOf(String source) {
      return wholePath
          ? source.equalsIgnoreCase(name)
          : ("." + source.toLowerCase(Locale.ROOT)).endsWith("." + name.toLowerCase(Locale.ROOT));
    }
  }

  private final Erasures erasures;
  private final EventTable table;
  private final Settings settings;
  private final Set<UserField> own;
  private final Set<UserField> fields;

  ErasedDeadLetters(Erasures erasures, EventTable table, Settings settings) {
    this.erasures = erasures;
    this.table = table;
    this.settings = settings;
    own = UserField.of(table);
    fields = new HashSet<>(own);
    erasures.fields().stream()
        .filter(field -> field.topic().equals(table.topic()))
        .forEach(fields::add);
  }

  /**
   * Whether the letter names a user who was erased after its record happened or arrived.
   *
   * @param row what the table now makes of the record; null if it still rejects it
   * @param writtenAt the letter's own timestamp
   */
  boolean covers(StoredDeadLetter letter, @Nullable EventRow row, long writtenAt) {
    byte[] value = letter.copy().value();
    if (value == null || erasures.instants().isEmpty()) {
      return false;
    }
    String text = new String(value, UTF_8);
    List<Cell> cells =
        table.format() == EventTable.Format.JSON
            ? members(text)
            : cells(text, letter.copy().columns());
    long instant = row == null ? Long.MIN_VALUE : erasures.instant(row.user());
    for (Cell cell : cells) {
      instant = Math.max(instant, erasedAt(cell.text(), field -> cell.isOf(field.source())));
    }
    if (row == null && cells.stream().noneMatch(this::namesUser)) {
      instant =
          SEPARATORS.stream()
              .flatMap(separator -> separator.splitAsStream(text))
              .mapToLong(word -> erasedAt(word.strip(), field -> true))
              .reduce(instant, Math::max);
    }
    return instant != Long.MIN_VALUE
        && (Math.min(writtenAt, row == null ? eventTime(cells) : row.time()) < instant
            || arrival(letter.position()) < instant);
  }

  private boolean namesUser(Cell cell) {
    return !cell.text().isBlank()
        && !cell.text().equals("null")
        && own.stream().anyMatch(field -> cell.isOf(field.source()));
  }

  private long erasedAt(String text, Predicate<UserField> wanted) {
    return fields.stream()
        .filter(wanted)
        .mapToLong(field -> erasures.instant(field, text))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  private long eventTime(List<Cell> cells) {
    String source = table.fields().get(table.indexOf(EventTable.EVENT_TIME)).source();
    try {
      return cells.stream()
          .filter(cell -> cell.isOf(source))
          .mapToLong(cell -> Instants.parse(cell.text(), table.zone(), source))
          .findFirst()
          .orElse(Long.MAX_VALUE);
    } catch (FootfallException unreadable) {
      return Long.MAX_VALUE;
    }
  }

  /**
   * A replay writes a letter again, so only the record says when it came. If it has expired, it
   * counts as old.
   */
  private long arrival(Position position) {
    AtomicLong arrival = new AtomicLong(Long.MIN_VALUE);
    TopicScan.from(
        table.topic(),
        settings,
        Map.of(position.partition(), position.offset()),
        1,
        record -> arrival.set(record.timestamp()));
    return arrival.get();
  }

  private static List<Cell> members(String text) {
    try {
      return members("", JSON.readTree(text)).toList();
    } catch (IOException broken) {
      return looseMembers(text);
    }
  }

  private static Stream<Cell> members(String path, JsonNode node) {
    if (node.isObject()) {
      String prefix = path.isEmpty() ? "" : path + ".";
      return node.properties().stream()
          .flatMap(member -> members(prefix + member.getKey(), member.getValue()));
    }
    return node.isArray()
        ? StreamSupport.stream(node.spliterator(), false).flatMap(part -> members(path, part))
        : Stream.of(new Cell(path, node.asText(), true));
  }

  private static List<Cell> looseMembers(String text) {
    return MEMBER
        .matcher(text)
        .results()
        .map(
            match ->
                new Cell(
                    match.group(1),
                    match.group(2) == null ? match.group(3) : unquoted(match.group(2)),
                    false))
        .toList();
  }

  private static String unquoted(String json) {
    try {
      return JSON.readValue(json, String.class);
    } catch (IOException badEscape) {
      return json.substring(1, json.length() - 1);
    }
  }

  /**
   * None unless the row has just as many cells as it should, since they may otherwise have shifted.
   */
  private List<Cell> cells(String row, @Nullable String columns) {
    List<String> names =
        columns == null
            ? table.fields().stream().map(EventTable.Field::source).toList()
            : columns.lines().toList();
    String delimiter =
        table.options().getOrDefault("csv.field-delimiter", ",").replace("\\t", "\t");
    String[] texts = row.split(Pattern.quote(delimiter), -1);
    return texts.length != names.size()
        ? List.of()
        : IntStream.range(0, texts.length)
            .mapToObj(i -> new Cell(names.get(i), StringUtils.strip(texts[i].strip(), "\""), true))
            .toList();
  }
}
