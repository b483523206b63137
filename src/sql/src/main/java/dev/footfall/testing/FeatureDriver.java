package dev.footfall.testing;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.JoinKeys;
import dev.footfall.event.Decoded;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.Envelope;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.Instants;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewKey;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.value.ValueText;
import dev.footfall.window.ViewWindows;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a definitions file in a unit test, with the same decoding and window code as the Flink job.
 * The test sends records, moves the clock and reads features. It needs no Kafka, HBase or Flink
 * servers.
 *
 * <pre>{@code
 * FeatureDriver driver = FeatureDriver.of(Path.of("sql/features.sql"));
 * driver.send("{\"user_id\": \"ann\", \"event_type\": \"buy\", \"event_time\": \"2024-03-01\"}");
 * assertEquals(1L, driver.features("user_profile", "ann").get("stat:order_cnt_30d"));
 *
 * driver.advance(Duration.ofDays(40));
 * assertEquals(0L, driver.features("user_profile", "ann").get("stat:order_cnt_30d"));
 * }</pre>
 *
 * <p>The clock is the time as of which features are computed. It moves only when the test sends
 * records or advances it. A driver is for use by one thread, and does not need to be closed.
 */
public final class FeatureDriver {
  private final Definitions definitions;
  private final Function<String, EventEvaluator> evaluators;
  private final List<ViewWindows> views = new ArrayList<>();

  private final Map<List<String>, long[]> acceptedTimes = new HashMap<>();
  private final Map<String, KeyedTable> keyedTables = new HashMap<>();
  private final IdentityHashMap<Join, JoinKeys> joinKeys = new IdentityHashMap<>();
  private final Map<String, Requests> requests = new HashMap<>();
  private long clock;

  private FeatureDriver(Definitions definitions) {
    this.definitions = definitions;
    evaluators = EventEvaluator.byTable(definitions, Settings.DEFAULTS, userCode());
    definitions.views().forEach(view -> views.add(ViewWindows.inMemory(view, userCode())));
  }

  /**
   * Creates a driver for a definitions file. Paths of models are relative to the file's folder.
   *
   * @throws FootfallException if the file cannot be read or has an error, whose line the message
   *     gives
   */
  public static FeatureDriver of(Path file) {
    return new FeatureDriver(DefinitionCompiler.compile(file));
  }

  /**
   * Creates a driver for the text of a definitions file. Paths of models are relative to the
   * working directory.
   *
   * @throws FootfallException if the text has an error, whose line the message gives
   */
  public static FeatureDriver ofText(String sql) {
    return new FeatureDriver(DefinitionCompiler.compile(sql, "definitions", userCode()));
  }

  /**
   * Processes records as if they had arrived on the topic. The clock moves to one millisecond after
   * the newest event, unless it is already later. Duplicates are skipped, as in the job.
   *
   * <p>A keyed table's record is a version of its row. If it has no time of its own, it gets the
   * millisecond before the clock. An event joins the versions that were sent before it, and keeps
   * what it saw.
   *
   * @param records one record on each line, in the event table's format: a JSON object, or CSV
   *     values in the order of the declared columns. Blank lines are ignored.
   * @return this driver
   * @throws FootfallException with the reason, if the job would reject a record or leave it out of
   *     a feature
   */
  public FeatureDriver send(String records) {
    if (definitions.tables().size() > 1) {
      throw new FootfallException(
          "Name the table, as in send(\"%s\", records). The file has: %s"
              .formatted(
                  definitions.tableNames().get(0), String.join(", ", definitions.tableNames())));
    }
    return send(definitions.onlyTable().name(), records);
  }

  /**
   * Like {@link #send(String)}, for a file with several event tables.
   *
   * @param table the name of the event table on whose topic the records arrive
   * @return this driver
   */
  public FeatureDriver send(String table, String records) {
    EventTable events = definitions.table(table);
    records
        .lines()
        .filter(line -> !line.isBlank())
        .forEach(line -> sendOne(events, RawRecord.ofText(line), line));
    return this;
  }

  /**
   * Processes one record's value, as a producer would send it in the table's format.
   *
   * @param table the name of the event table on whose topic the record arrives
   * @param value the record's bytes
   * @return this driver
   */
  public FeatureDriver send(String table, byte[] value) {
    sendOne(definitions.table(table), RawRecord.of(value), HexFormat.of().formatHex(value));
    return this;
  }

  /**
   * Deletes a keyed table's row, as a Kafka record with no value does.
   *
   * @param table the name of the keyed table
   * @param key the record's key: the text of the primary key, or a JSON object with its columns
   * @return this driver
   * @throws FootfallException with the reason, if the job would reject the record
   */
  public FeatureDriver sendTombstone(String table, String key) {
    Envelope envelope =
        new Envelope(key.getBytes(StandardCharsets.UTF_8), List.of(), Envelope.NO_TIMESTAMP, null);
    sendOne(definitions.table(table), RawRecord.of(null).withEnvelope(envelope), key);
    return this;
  }

  /**
   * Moves the clock forward to a time, so that older events leave their windows.
   *
   * @param time a time such as {@code 2024-04-01} or {@code 2024-04-01 10:00}, which is in the
   *     file's time zone unless it has an offset
   * @return this driver
   * @throws FootfallException if the time cannot be parsed, or is before the clock
   */
  public FeatureDriver advanceTo(String time) {
    return moveTo(Instants.parse(time, definitions.zone(), "advanceTo"));
  }

  /**
   * Moves the clock forward by a duration, so that older events leave their windows.
   *
   * @return this driver
   * @throws FootfallException if the duration is negative
   */
  public FeatureDriver advance(Duration length) {
    return moveTo(clock + length.toMillis());
  }

  /**
   * Returns the features of one key as of the clock, by qualifier, such as {@code
   * stat:order_cnt_30d}. A key that has had no events gets each feature's value over no events,
   * such as 0 for a count.
   *
   * <p>The values are JDK objects. For example, a {@code BIGINT} is a {@code Long}, a {@code
   * DECIMAL} is a {@code BigDecimal}, a {@code TIMESTAMP_LTZ} is an {@code Instant}, an {@code
   * ARRAY} or a {@code ROW} is a {@code List}, and a {@code MAP} is a {@code Map}.
   *
   * @param viewName the name of a view in the definitions
   * @param key the value or text of each key column, in the order of the view's {@code GROUP BY}
   * @throws FootfallException if there is no such view, or the key does not fit it
   */
  public Map<String, @Nullable Object> features(String viewName, Object... key) {
    View view = definitions.view(viewName);
    if (key.length != view.keys().size()) {
      throw new FootfallException(
          viewName
              + " has "
              + view.keys().size()
              + " key columns, but got "
              + Arrays.toString(key));
    }
    List<String> typed = Arrays.stream(key).map(ValueText::format).toList();
    return row(view, TypedKeys.normalize(view.schema(), typed, definitions.zone()));
  }

  /**
   * Answers a request as of the clock, which is the value of {@code NOW()}. The request's values
   * are read as the server reads them from JSON, so {@code 7} and {@code "7"} are the same id. A
   * {@code ROW} is given as a {@code Map}.
   *
   * @param viewName the name of a request view in the definitions
   * @param context the columns that all the rows share, by name
   * @param rows the other columns of each row. A column that is in neither place is NULL.
   * @return the view's columns by name for each row, in order, with values as in {@link #features}
   * @throws FootfallException if there is no such request view, or the server would refuse the
   *     request
   */
  public List<Map<String, @Nullable Object>> request(
      String viewName, Map<String, ?> context, List<? extends Map<String, ?>> rows) {
    return requests
        .computeIfAbsent(
            viewName,
            name ->
                new Requests(definitions.requireRequestView(name), definitions.zone(), userCode()))
        .answer(
            Map.of("context", context, "rows", rows),
            clock,
            (input, keys) -> () -> keys.stream().map(key -> read(input, key)).toList());
  }

  /** Like {@link #request(String, Map, List)}, for a request of one row. */
  public Map<String, @Nullable Object> request(String viewName, Map<String, ?> row) {
    return request(viewName, row, List.of(Map.of())).get(0);
  }

  private @Nullable Object[] read(RequestView.Input input, List<String> key) {
    Map<String, @Nullable Object> row =
        input.keyed()
            ? keyed(definitions.table(input.name())).current(ViewKey.of(key.toArray()))
            : row(definitions.view(input.name()), key);
    return input.columns().stream().map(column -> row.get(column.name())).toArray();
  }

  private Map<String, @Nullable Object> row(View view, List<String> key) {
    ViewWindows windows = views.get(definitions.views().indexOf(view));
    windows.advance(clock);
    return byName(view.schema().features(), windows.read(ViewKey.of(key.toArray())).values());
  }

  static Map<String, @Nullable Object> byName(List<Column> columns, @Nullable Object[] values) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      row.put(columns.get(i).name(), values[i]);
    }
    return Collections.unmodifiableMap(row);
  }

  private void sendOne(EventTable table, RawRecord raw, String record) {
    EventEvaluator evaluator = evaluators.apply(table.name());
    // Only the versions of a keyed table take their time from the clock.
    RawRecord timed =
        table.keyed()
            ? raw.withEnvelope(
                new Envelope(raw.envelope().key(), List.of(), Math.max(0, clock - 1), null))
            : raw;
    for (EventRow row :
        accepted(evaluator.decoder().decode(timed, System.currentTimeMillis()), record)) {
      table.joins().forEach(join -> lookUp(join, row, record));
      EventEvaluator.Accepted projected = evaluator.project(row);
      Rejection leftOut = projected.leftOut();
      if (leftOut != null) {
        throw new FootfallException("Left out of %s: %s".formatted(leftOut.detail(), record));
      } else if (table.keyed()) {
        addVersion(table, row);
      } else {
        addEvent(table, projected);
      }
    }
  }

  static List<EventRow> accepted(Decoded decoded, String record) {
    if (decoded instanceof Rejection rejection) {
      throw new FootfallException(
          "Rejected as %s (%s): %s"
              .formatted(rejection.reason().code(), rejection.detail(), record));
    }
    return decoded.rows();
  }

  private void lookUp(Join join, EventRow event, String record) {
    JoinKeys keys = joinKeys.computeIfAbsent(join, unused -> new JoinKeys(join, userCode()));
    String key = keys.of(event.cells());
    if (keys.failure() != null) {
      throw new FootfallException("Left out of the %s: %s".formatted(keys.failure(), record));
    } else if (key != null) {
      keyed(join.table()).lookUp(join, key, event.time()).fill(join, event.cells());
    }
  }

  private KeyedTable keyed(EventTable table) {
    return keyedTables.computeIfAbsent(
        table.name(), name -> new KeyedTable(table, evaluators.apply(name)));
  }

  private void addVersion(EventTable table, EventRow version) {
    clock = Math.max(clock, version.time() + 1);
    for (KeyedTable.ViewChange each : keyed(table).add(version)) {
      // A second snapshot counts from later than its record says.
      clock = Math.max(clock, each.change().since() + 1);
      views.get(each.view()).change(each.change(), Long.MAX_VALUE, Profile.NO_EVENT);
    }
  }

  private void addEvent(EventTable table, EventEvaluator.Accepted accepted) {
    EventRow row = accepted.row();
    String id = row.id();
    if (id != null) {
      List<String> key = List.of(table.name(), row.user(), id);
      long[] times =
          DuplicateRule.of(table, Settings.DEFAULTS).accept(row.time(), acceptedTimes.get(key));
      if (times == null) {
        return;
      }
      acceptedTimes.put(key, times);
    }
    clock = Math.max(clock, row.time() + 1);
    accepted.inputs().forEach(each -> views.get(each.view()).add(each.input(), Long.MAX_VALUE));
  }

  private FeatureDriver moveTo(long instant) {
    if (instant < clock) {
      throw new FootfallException(
          "The clock is at %s and cannot go back to %s."
              .formatted(Instant.ofEpochMilli(clock), Instant.ofEpochMilli(instant)));
    }
    clock = instant;
    return this;
  }

  private static ClassLoader userCode() {
    return Thread.currentThread().getContextClassLoader();
  }
}
