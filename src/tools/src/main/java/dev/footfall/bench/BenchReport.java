package dev.footfall.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Collects the measurements of a run, and prints them as text or JSON. Most ratios divide one
 * variant's median rate by another's.
 */
public final class BenchReport {
  private record Ratio(String name, String variant, String baseline) {}

  private static final String NOTE =
      "Only the sustained rates are of live traffic. Mirrored and unmirrored are of bursts. The others are of replays, and include the job's start and the loading of its catalogue, unless their names end in _flowing. No value of nested_sql ever decays.";

  private static final List<Ratio> RATIOS =
      List.of(
          new Ratio("sustained_vs_by_hand", "sustained", "sustained_by_hand"),
          new Ratio("compute_vs_by_hand", "compute", "by_hand"),
          new Ratio("compute_vs_by_hand_buffered", "compute", "by_hand_buffered"),
          new Ratio("compute_vs_kafka_streams", "compute", "kafka_streams"),
          new Ratio("compute_vs_sql", "compute", "sql"),
          new Ratio("compute_vs_heap_sql", "compute", "heap_sql"),
          new Ratio("ids_vs_no_ids", "compute", "no_ids"),
          new Ratio("two_slots_vs_one", "compute", "one_slot"),
          new Ratio("union_vs_single", "union", "compute"),
          new Ratio("avro_vs_json", "avro", "compute"),
          new Ratio("nested_vs_compute", "nested", "compute"),
          new Ratio("nested_vs_sql", "nested", "nested_sql"),
          new Ratio("last_rows_vs_compute", "last_rows", "compute"),
          new Ratio("many_groups_vs_few", "many_groups", "few_groups"),
          new Ratio("joined_vs_compute", "joined_flowing", "compute_flowing"),
          new Ratio("joined_with_load_vs_compute", "joined", "compute"),
          new Ratio("joined_vs_sql", "joined_flowing", "joined_sql_flowing"),
          new Ratio("joined_vs_heap_sql", "joined_flowing", "joined_heap_sql_flowing"),
          new Ratio("changes_vs_compute", "changes", "compute"),
          new Ratio("packed_vs_end_to_end", "end_to_end_packed", "end_to_end"),
          new Ratio("scored_vs_unscored", "scored", "end_to_end"),
          new Ratio("mirrored_vs_unmirrored", "mirrored", "unmirrored"),
          new Ratio("backfill_vs_put_path", "backfill", "put_path"),
          new Ratio("many_keys_vs_usual", "many_keys", "compute"),
          new Ratio("new_keys_vs_usual", "new_keys", "compute"),
          new Ratio("hot_key_vs_usual", "hot_key", "compute"));

  private final Map<String, List<Double>> rates = new LinkedHashMap<>();
  private final Map<String, Long> events = new LinkedHashMap<>();
  private final Map<String, Double> figures = new LinkedHashMap<>();
  private final Map<String, Double> otherRatios = new LinkedHashMap<>();
  private final List<String> leftOut = new ArrayList<>();
  private final Consumer<String> progress;

  BenchReport(Consumer<String> progress) {
    this.progress = progress;
  }

  void rate(String variant, long eventsRead, double seconds) {
    rates.computeIfAbsent(variant, unused -> new ArrayList<>()).add(eventsRead / seconds);
    events.put(variant, eventsRead);
    progress.accept(
        "  %-24s %,9.0f events/s, in %.0f s".formatted(variant, eventsRead / seconds, seconds));
  }

  /** Adds a ratio that is not of two variants' rates. */
  void ratio(String name, double value) {
    otherRatios.put(name, value);
    progress.accept("  %s %,.2f".formatted(name, value));
  }

  /** Counts values that were compared with {@link ExpectedValues}, and were right. */
  void checked(int values) {
    figures.merge("values_checked", (double) values, Double::sum);
  }

  /** Tells the user what is going on, without adding to the results. */
  void progress(String line) {
    progress.accept(line);
  }

  /** Says which case did not run, and how to make it run. */
  void leftOut(String explanation) {
    leftOut.add(explanation);
    progress.accept(explanation);
  }

  void figure(String name, double value) {
    figures.put(name, value);
    progress.accept("  %s %,.2f".formatted(name, value));
  }

  void delays(String name, Samples millis) {
    figure(name + "_p50_ms", millis.median());
    figure(name + "_p99_ms", millis.percentile(0.99));
  }

  Samples rates(String variant) {
    return new Samples(rates.getOrDefault(variant, List.of()));
  }

  public void print(PrintWriter out) {
    out.printf(
        "%-24s %12s %12s %12s %12s%n", "Events a second", "median", "least", "most", "events");
    events.forEach(
        (variant, count) -> {
          Samples rate = rates(variant);
          out.printf(
              "%-24s %,12.0f %,12.0f %,12.0f %,12d%n",
              variant, rate.median(), rate.percentile(0), rate.percentile(1), count);
        });
    out.println();
    ratios().forEach((name, value) -> out.printf("%-40s %,12.2f%n", name, value));
    out.println();
    figures.forEach((name, value) -> out.printf("%-40s %,12.2f%n", name, value));
    out.println();
    out.println(NOTE);
    leftOut.forEach(out::println);
  }

  public String json() {
    ObjectNode json = new ObjectMapper().createObjectNode();
    ObjectNode ratios = json.putObject("ratios");
    ratios().forEach(ratios::put);
    ObjectNode variants = json.putObject("events_per_second");
    events.forEach(
        (variant, count) ->
            variants
                .putObject(variant)
                .put("median", rates(variant).median())
                .put("least", rates(variant).percentile(0))
                .put("most", rates(variant).percentile(1))
                .put("events", count));
    ObjectNode others = json.putObject("figures");
    figures.forEach(others::put);
    json.put("note", NOTE);
    leftOut.forEach(json.putArray("left_out")::add);
    return json.toString();
  }

  private Map<String, Double> ratios() {
    Map<String, Double> all = new LinkedHashMap<>();
    for (Ratio ratio : RATIOS) {
      if (rates.containsKey(ratio.variant()) && rates.containsKey(ratio.baseline())) {
        all.put(ratio.name(), rates(ratio.variant()).median() / rates(ratio.baseline()).median());
      }
    }
    all.putAll(otherRatios);
    return all;
  }
}
