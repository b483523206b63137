package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.skew.Doubt;
import dev.footfall.skew.SkewReport;
import dev.footfall.skew.SkewReport.Example;
import dev.footfall.skew.SkewReport.Name;
import dev.footfall.skew.SkewReport.Tally;
import dev.footfall.time.Durations;
import dev.footfall.value.ValueJson;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Formats what {@code skew} has found, as text or JSON.
 *
 * @param allowedMillis for how long a value may be out of date
 * @param allowedUnjudged the share of the values that may be left without a verdict
 */
record SkewText(SkewReport report, long allowedMillis, double allowedUnjudged, ZoneId zone) {
  boolean passed() {
    return report.judgedAny() && wrong().isEmpty() && otherFailures().isEmpty();
  }

  void print(PrintWriter out) {
    if (report.features().isEmpty()) {
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("VIEW", "FEATURE", "SAME", "STALE", "WRONG", "NOT JUDGED", "STALEST"));
    report.features().forEach((name, tally) -> rows.add(row(name, tally)));
    Listing.printTable(rows, out);
    report
        .features()
        .forEach(
            (name, tally) -> {
              if (!tally.examples().isEmpty()) {
                out.printf("%n%s:%n", label(name));
                tally.examples().forEach(example -> out.println("  " + describe(example)));
              }
            });
  }

  /** Returns the lines that say what was left out, and then the result. */
  List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add("Checked %,d of %,d logged requests.".formatted(report.checked(), report.logged()));
    report.skipped().forEach((doubt, count) -> lines.add(notJudged(count, "requests", doubt)));
    report
        .features()
        .forEach(
            (name, tally) ->
                tally
                    .unjudged()
                    .forEach(
                        (doubt, count) ->
                            lines.add(notJudged(count, "values of " + label(name), doubt))));
    if (report.damaged() + report.foreign() > 0) {
      lines.add(
          "Ignored %,d damaged records, and %,d of other pipelines."
              .formatted(report.damaged(), report.foreign()));
    }
    lines.add(result());
    lines.addAll(otherFailures());
    return lines;
  }

  /** Returns the reasons to fail even if no value was wrong. */
  private List<String> otherFailures() {
    List<String> lines = new ArrayList<>();
    if (!tooStale().isEmpty()) {
      lines.add("Staler than %s: %s".formatted(Durations.format(allowedMillis), tooStale()));
    }
    if (report.unjudgedShare() > allowedUnjudged) {
      lines.add(
          "%.0f%% of the values were not judged, which is more than --max-not-judged allows."
              .formatted(100 * report.unjudgedShare()));
    }
    for (String view : report.outdatedViews()) {
      lines.add(
          "No checked request of %s had its current definition. Unless the upgrade is recent, check the servers' logs."
              .formatted(Listing.text(view)));
    }
    if (report.jobBehind()) {
      lines.add(
          "The newest requests cannot be checked, because the job is stopped or behind. See `footfall status`.");
    }
    return lines;
  }

  String json() {
    return ValueJson.object(
        json -> {
          json.writeBooleanField("passed", passed());
          json.writeNumberField("logged", report.logged());
          json.writeNumberField("checked", report.checked());
          writeDoubts(json, report.skipped());
          json.writeNumberField("damaged", report.damaged());
          json.writeNumberField("foreign", report.foreign());
          json.writeArrayFieldStart("features");
          for (Map.Entry<Name, Tally> feature : report.features().entrySet()) {
            write(json, feature.getKey(), feature.getValue());
          }
          json.writeEndArray();
        });
  }

  private String result() {
    if (report.judgedAny()) {
      return wrong().isEmpty() ? "No value was wrong." : "Wrong: " + wrong();
    }
    return report.logged() == 0
        ? "Nothing could be checked. Check --since, and that `serve` has footfall.request-log.share above 0."
        : "Nothing could be checked.";
  }

  private String wrong() {
    return labels(tally -> tally.wrong() > 0);
  }

  private String tooStale() {
    return labels(tally -> tally.stalestMillis() > allowedMillis);
  }

  private String labels(Predicate<Tally> wanted) {
    return report.features().entrySet().stream()
        .filter(feature -> wanted.test(feature.getValue()))
        .map(feature -> label(feature.getKey()))
        .collect(joining(", "));
  }

  private static String notJudged(long count, String what, Doubt doubt) {
    return "Not judged: %,d of the %s, since %s.".formatted(count, what, doubt.text());
  }

  private static String label(Name name) {
    return Listing.text(name.view()) + " " + Listing.text(name.feature());
  }

  private static List<String> row(Name name, Tally tally) {
    return List.of(
        Listing.text(name.view()),
        Listing.text(name.feature()),
        "%,d".formatted(tally.same()),
        "%,d".formatted(tally.stale()),
        "%,d".formatted(tally.wrong()),
        "%,d".formatted(tally.unjudgedCount()),
        name.output() || tally.stale() == 0 ? "" : "%,d ms".formatted(tally.stalestMillis()));
  }

  private String describe(Example example) {
    return "%s at %s: served %s, expected %s"
        .formatted(
            example.key().stream().map(Listing::text).collect(joining(", ")),
            Listing.time(example.time(), zone),
            Listing.value(example.type(), example.served()),
            Listing.value(example.type(), example.expected()));
  }

  private static void write(JsonGenerator json, Name name, Tally tally) throws IOException {
    json.writeStartObject();
    json.writeStringField("view", name.view());
    json.writeStringField("feature", name.feature());
    json.writeStringField("kind", name.output() ? "output" : "input");
    json.writeNumberField("same", tally.same());
    json.writeNumberField("stale", tally.stale());
    json.writeNumberField("wrong", tally.wrong());
    writeDoubts(json, tally.unjudged());
    if (!name.output()) {
      json.writeNumberField("stalest_ms", tally.stalestMillis());
    }
    json.writeArrayFieldStart("examples");
    for (Example example : tally.examples()) {
      json.writeStartObject();
      json.writeFieldName("key");
      json.writeArray(example.key().toArray(String[]::new), 0, example.key().size());
      json.writeStringField("time", Instant.ofEpochMilli(example.time()).toString());
      ValueJson.writeField(json, "served", example.type(), example.served());
      ValueJson.writeField(json, "expected", example.type(), example.expected());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeDoubts(JsonGenerator json, Map<Doubt, Long> counts) throws IOException {
    json.writeObjectFieldStart("not_judged");
    for (Map.Entry<Doubt, Long> count : counts.entrySet()) {
      json.writeNumberField(count.getKey().code(), count.getValue());
    }
    json.writeEndObject();
  }
}
