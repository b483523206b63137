package dev.footfall.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.Instants;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.ViewKey;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.value.ValueText;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.ViewWindows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs definitions on the job's own decoder and windows, with a clock that the test moves. It is
 * for one thread, and holds nothing that needs closing.
 */
public final class FeatureDriver {
  private final Definitions definitions;
  private final EventEvaluator admission;
  private final List<ViewWindows> views = new ArrayList<>();
  private final DuplicateRule duplicates;
  private final Map<List<String>, long[]> acceptedTimes = new HashMap<>();
  private long clock;

  private FeatureDriver(Definitions definitions) {
    this.definitions = definitions;
    duplicates = DuplicateRule.of(definitions.events(), Settings.DEFAULTS);
    admission = new EventEvaluator(definitions, Settings.DEFAULTS, userCode());
    definitions.views().forEach(view -> views.add(ViewWindows.inMemory(view, userCode())));
  }

  /** Compiles a definitions file. Throws {@link FootfallException} at a mistake. */
  public static FeatureDriver of(Path file) {
    return new FeatureDriver(DefinitionCompiler.compile(file));
  }

  /** Compiles the text of a definitions file. */
  public static FeatureDriver ofText(String sql) {
    return new FeatureDriver(DefinitionCompiler.compile(sql, "definitions", userCode()));
  }

  /**
   * Gives records, one a line, as they would be on the topic: JSON objects, or CSV cells in the
   * declared order. The clock moves to just after the newest. A duplicate is skipped, and a record
   * that the job would reject, or leave out of a feature, throws {@link FootfallException} with the
   * reason.
   */
  public FeatureDriver send(String records) {
    records.lines().filter(line -> !line.isBlank()).forEach(this::sendOne);
    return this;
  }

  /** Moves the clock to a time, spelled as an event's may be. It cannot go back. */
  public FeatureDriver advanceTo(String time) {
    return moveTo(Instants.parse(time, definitions.events().zone(), "advanceTo"));
  }

  /** Moves the clock on. */
  public FeatureDriver advance(Duration length) {
    return moveTo(clock + length.toMillis());
  }

  /**
   * A key's features at the clock, by qualifier. An unknown key has the values over no events.
   * Values are JDK objects: a BIGINT is a Long, a DECIMAL a BigDecimal, an instant an Instant, an
   * array or a ROW a List, and a map a Map.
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
    ViewWindows windows = views.get(definitions.views().indexOf(view));
    windows.advance(clock);
    List<String> typed = Arrays.stream(key).map(ValueText::format).toList();
    List<String> columns = TypedKeys.normalize(view.schema(), typed, definitions.events().zone());
    @Nullable Object[] values = windows.read(ViewKey.of(columns.toArray())).values();
    Map<String, @Nullable Object> features = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      features.put(view.features().get(i).qualifier(), values[i]);
    }
    return Collections.unmodifiableMap(features);
  }

  private void sendOne(String record) {
    EventEvaluator.Verdict verdict =
        admission.admit(RawRecord.of(record.getBytes(UTF_8)), System.currentTimeMillis());
    if (verdict instanceof EventEvaluator.Rejected refused) {
      throw new FootfallException(
          "Rejected as %s (%s): %s"
              .formatted(
                  refused.rejection().reason().code(), refused.rejection().detail(), record));
    }
    EventEvaluator.Accepted passed = (EventEvaluator.Accepted) verdict;
    Rejection leftOut = passed.leftOut();
    if (leftOut != null) {
      throw new FootfallException("Left out of %s: %s".formatted(leftOut.detail(), record));
    }
    EventRow row = passed.row();
    String id = row.id();
    if (id != null) {
      List<String> key = List.of(row.user(), id);
      long[] times = duplicates.accept(row.time(), acceptedTimes.get(key));
      if (times == null) {
        return;
      }
      acceptedTimes.put(key, times);
    }
    clock = Math.max(clock, row.time() + 1);
    for (int i = 0; i < views.size(); i++) {
      AggregateInput contribution = passed.contributions()[i];
      if (contribution != null) {
        views.get(i).add(contribution, Long.MAX_VALUE);
      }
    }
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
