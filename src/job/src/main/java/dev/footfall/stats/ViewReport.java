package dev.footfall.stats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.footfall.value.ValueJson;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One view's statistics, as the command and the server give them.
 *
 * @param rows the size of the sample
 * @param notes what a reader should know about the sample or the baseline
 */
public record ViewReport(
    String view,
    Instant sampledAt,
    int rows,
    @Nullable Baseline baseline,
    List<String> notes,
    List<FeatureReport> features) {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .addModule(new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance))
          .build();

  /**
   * What the sample was compared with.
   *
   * @param file the name of a training set, or null for an earlier sample of the table
   */
  public record Baseline(@Nullable String file, Instant sampledAt, int rows) {}

  static ViewReport of(
      RowSample sample, Summary summary, @Nullable Summary baseline, double threshold) {
    List<String> notes =
        sample.reach() == RowSample.Reach.LOPSIDED
            ? List.of(
                "Too many rows share one value of %s for a short scan to be a fair sample. Raise %s."
                    .formatted(
                        sample.subject().view().keys().get(0).name(), StatsSettings.ROWS.key()))
            : List.of();
    return new ViewReport(
        sample.subject().view().name(),
        Instant.ofEpochMilli(summary.sampledAt()),
        summary.rows(),
        baseline == null
            ? null
            : new Baseline(
                baseline.file(), Instant.ofEpochMilli(baseline.sampledAt()), baseline.rows()),
        notes,
        sample.subject().view().features().stream()
            .filter(Subject::isFeature)
            .map(column -> FeatureReport.of(column, sample, summary, baseline, threshold))
            .toList());
  }

  public ViewReport withNote(String note) {
    List<String> all = Stream.concat(notes.stream(), Stream.of(note)).toList();
    return new ViewReport(view, sampledAt, rows, baseline, all, features);
  }

  /** Returns the report of only the features whose qualifiers pass the test. */
  public ViewReport only(Predicate<String> wanted) {
    List<FeatureReport> kept =
        features.stream().filter(each -> wanted.test(each.feature())).toList();
    return new ViewReport(view, sampledAt, rows, baseline, notes, kept);
  }

  /** Returns the JSON with every character escaped that could control a terminal. */
  public String jsonLine() {
    return ValueJson.line(json -> JSON.writeValue(json, this));
  }

  public JsonNode json() {
    return JSON.valueToTree(this);
  }
}
