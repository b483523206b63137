package dev.footfall.pipeline.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Envelope;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Version;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.Instants;
import dev.footfall.event.text.Numbers;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.RecordContent;
import dev.footfall.format.tree.ByteText;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.schema.UserField;
import dev.footfall.store.meta.Erasures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides which dead letters belong to erased users, so that they are neither listed nor resent.
 *
 * <p>A rejected record may not decode, so its user id is not reliably known. This class therefore
 * searches the record's text. It checks the user's field if it can find that field, and otherwise
 * checks every word. A binary record is searched as JSON if it can be read, and otherwise byte by
 * byte.
 */
final class ErasedDeadLetters {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Matches a field in malformed JSON: its name, and a value that is a string or a bare word. */
  private static final Pattern MEMBER =
      Pattern.compile(
          "\"([^\"]*+)\"\\s*+:\\s*+(?:(\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\")|([^\\s\",\\[\\]{}]++))");

  /** Matches where a change log has a row, before or after the change. */
  private static final Pattern CHANGED_ROW =
      Pattern.compile("^(payload\\.)?((before|after|data|old)\\.)?");

  /** A user id may contain spaces or punctuation, so the text is split in several ways. */
  private static final List<Pattern> SEPARATORS =
      Stream.of("[\"']", "[,;|\\p{Cntrl}]", "[^\\p{L}\\p{N}_.@+-]+").map(Pattern::compile).toList();

  /**
   * A named value in a record. The name is the field's full path, except in malformed JSON, where
   * only the last part of the path is known.
   */
  private record Cell(String name, String text, boolean fullPath) {
    boolean isOf(String source) {
      return fullPath
          ? source.equalsIgnoreCase(name)
          : ("." + source.toLowerCase(Locale.ROOT)).endsWith("." + name.toLowerCase(Locale.ROOT));
    }
  }

  private final Erasures erasures;
  private final EventTable table;
  private final Settings settings;
  private final Set<UserField> currentFields;
  private final Set<UserField> fields;

  ErasedDeadLetters(Erasures erasures, EventTable table, Settings settings) {
    this.erasures = erasures;
    this.table = table;
    this.settings = settings;
    currentFields = UserField.of(table);
    fields = new HashSet<>(currentFields);
    erasures.fields().stream()
        .filter(field -> Subscription.overlap(field.topic(), table.topic()))
        .forEach(fields::add);
  }

  /**
   * Returns whether the dead letter names a user who was erased after the record's event time, or
   * after the record's arrival.
   *
   * @param row the record as the installed definitions decode it, or null if they still reject it
   * @param writtenAt the Kafka timestamp of the dead letter itself
   */
  boolean covers(StoredDeadLetter deadLetter, @Nullable EventRow row, long writtenAt) {
    if (erasures.instants().isEmpty()) {
      return false;
    }
    RawRecord copy = deadLetter.copy();
    byte[] value = Objects.requireNonNullElse(copy.value(), new byte[0]);
    boolean unreadable = table.format().binary() && !copy.textRow() && deadLetter.json() == null;
    String text = Objects.requireNonNullElseGet(deadLetter.json(), () -> new String(value, UTF_8));
    List<Cell> cells = cells(copy, text);
    String user = row == null ? null : userOf(row);
    long instant = user == null ? Long.MIN_VALUE : erasures.instant(user);
    for (Cell cell : cells) {
      instant = Math.max(instant, erasedAt(cell.text(), field -> cell.isOf(field.source())));
    }
    if (row == null && cells.stream().noneMatch(this::namesUser)) {
      instant =
          Stream.of(
                  SEPARATORS.stream().flatMap(separator -> separator.splitAsStream(text)),
                  unreadable ? EmbeddedValues.of(value) : Stream.<String>empty(),
                  Stream.ofNullable(copy.envelope().key()).flatMap(ErasedDeadLetters::keyWords))
              .flatMap(words -> words)
              .mapToLong(word -> erasedAt(word.strip(), field -> true))
              .reduce(instant, Math::max);
    }
    return instant != Long.MIN_VALUE
        && (Math.min(writtenAt, row == null ? eventTime(cells) : row.time()) < instant
            || arrival(deadLetter) < instant);
  }

  /** Returns an event's user, or a version's owner if it has one. */
  static @Nullable String userOf(EventRow row) {
    Version version = row.version();
    return version == null ? row.user() : version.owner();
  }

  /** Returns what a key could hold, as text, as a JSON string, or after a schema id. */
  private static Stream<String> keyWords(byte[] key) {
    String text = ByteText.of(key);
    return key.length > 0 && key[0] == 0
        ? Stream.concat(Stream.of(text), EmbeddedValues.of(key))
        : Stream.of(text, text.length() > 1 && text.startsWith("\"") ? unquoted(text) : text);
  }

  /** Returns the values in a record's text and in its metadata, each under its source. */
  private List<Cell> cells(RawRecord record, String text) {
    List<Cell> cells =
        new ArrayList<>(
            table.format() == EventTable.Format.CSV
                ? csvCells(text, record.columns())
                : members(text));
    if (table.format().changeLog()) {
      cells.replaceAll(
          cell ->
              new Cell(
                  CHANGED_ROW.matcher(cell.name()).replaceFirst(""), cell.text(), cell.fullPath()));
    }
    byte[] key = record.envelope().key();
    if (table.keyed() && key != null) {
      // A deletion may name its user only in its key.
      looseMembers(new String(key, UTF_8)).forEach(cells::add);
    }
    if (record.textRow()) {
      for (EventTable.Field field : table.fields()) {
        List.copyOf(cells).stream()
            .filter(cell -> field.isMetadata() && cell.isOf(field.name()))
            .forEach(cell -> cells.add(new Cell(field.source(), cell.text(), true)));
      }
    } else {
      cells.addAll(members(RecordContent.metadata(record.envelope())));
    }
    return cells;
  }

  private boolean namesUser(Cell cell) {
    return !cell.text().isBlank()
        && !cell.text().equals("null")
        && currentFields.stream().anyMatch(field -> cell.isOf(field.source()));
  }

  private long erasedAt(String text, Predicate<UserField> wanted) {
    return fields.stream()
        .filter(wanted)
        .mapToLong(
            field ->
                Math.max(
                    erasures.instant(field, text), erasures.instant(field, Numbers.asText(text))))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  private long eventTime(List<Cell> cells) {
    if (table.keyed()) {
      return Long.MAX_VALUE;
    }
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
   * Returns the Kafka timestamp of the original record. The dead letter's own timestamp can be much
   * later, because a replay writes the dead letter again. If retention has deleted the original, it
   * counts as older than any erasure.
   */
  private long arrival(StoredDeadLetter deadLetter) {
    Position position = deadLetter.position();
    Envelope.Place place =
        Objects.requireNonNullElse(
            deadLetter.copy().envelope().place(),
            new Envelope.Place(table.topic(), position.partition(), position.offset()));
    if (!table.subscription().matches(place.topic())) {
      return Long.MIN_VALUE;
    }
    AtomicLong arrival = new AtomicLong(Long.MIN_VALUE);
    TopicScan.from(
        place.topic(),
        settings,
        Map.of(place.partition(), place.offset()),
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
   * Splits a CSV row into named cells. Returns no cells if their number is wrong, because the
   * values may then have shifted into other columns.
   */
  private List<Cell> csvCells(String row, @Nullable String columns) {
    List<String> names =
        columns == null
            ? table.fields().stream()
                .filter(field -> !field.isMetadata())
                .map(EventTable.Field::source)
                .toList()
            : columns.lines().toList();
    CsvOptions options = CsvOptions.of(table);
    List<String> texts = new CsvDialect(options.recordDelimiter(), options).trySplit(row);
    return texts.size() != names.size()
        ? List.of()
        : IntStream.range(0, texts.size())
            .mapToObj(i -> new Cell(names.get(i), texts.get(i), true))
            .toList();
  }
}
