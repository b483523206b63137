package dev.footfall.stats;

import dev.footfall.stats.FeatureSample.Observation;
import dev.footfall.store.hbase.Salt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Divides a feature's values among bins: one for each edge or code, then one for all other values,
 * and last one for NULL. It is stored as JSON.
 *
 * @param edges the highest number of each bin, ascending
 * @param codes how the hash of a bin's texts starts. A category has four hex digits for each
 *     frequent text. Any other text may be personal, and is divided by its first digit alone.
 */
record Bins(List<Double> edges, List<String> codes) {
  /** The deciles, and two more that divide the values of a feature that is mostly zero. */
  private static final List<Integer> PERCENTS = List.of(10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99);

  private static final List<String> FIRST_DIGITS = List.of("0123456789abcdef".split(""));

  /**
   * The rows in each bin.
   *
   * @param designEffect how many rows tell as much as one independent row would
   */
  record Histogram(List<Integer> counts, double designEffect) {
    int rows() {
      return counts.stream().mapToInt(count -> count).sum();
    }

    double share(int bin) {
      return (double) counts.get(bin) / rows();
    }

    /** Returns the number of rows outside the bin of NULL. */
    int values() {
      return rows() - counts.get(counts.size() - 1);
    }

    /** Returns the histogram with only two bins: any value, and NULL. */
    Histogram ofNulls() {
      return new Histogram(List.of(values(), rows() - values()), designEffect);
    }
  }

  static Bins of(FeatureSample sample) {
    if (sample.scale() == Scale.CATEGORY) {
      Set<String> frequent = sample.frequent().keySet();
      return new Bins(
          List.of(),
          frequent.isEmpty()
              ? FIRST_DIGITS
              : frequent.stream().map(Bins::code).distinct().toList());
    }
    return new Bins(Quantiles.of(sample.numbers()).map(Bins::edges).orElse(List.of()), List.of());
  }

  /** A number that is several quantiles gets a bin to itself, so that a fall below it shows. */
  private static List<Double> edges(Quantiles quantiles) {
    SortedSet<Double> edges = new TreeSet<>();
    for (int percent : PERCENTS) {
      double edge = quantiles.near(percent);
      if (!edges.add(edge)) {
        edges.add(Math.nextDown(edge));
      }
    }
    return List.copyOf(edges);
  }

  /** pandas writes the text 7 as 7.0, if its column looks like numbers and has a NULL. */
  private static String code(String text) {
    return Salt.of(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
  }

  /**
   * Counts the sample, and estimates its design effect as the mean of the bins' (Rao and Scott).
   */
  Histogram count(FeatureSample sample) {
    int[] counts = new int[other() + 2];
    Map<String, int[]> clusters = new HashMap<>();
    for (Observation each : sample.observations()) {
      int bin = binOf(each);
      counts[bin]++;
      clusters.computeIfAbsent(each.cluster(), unused -> new int[counts.length])[bin]++;
    }
    double effects = 0;
    for (int[] cluster : clusters.values()) {
      double share = (double) Arrays.stream(cluster).sum() / sample.size();
      for (int bin = 0; bin < counts.length; bin++) {
        double residual = cluster[bin] - share * counts[bin];
        effects += counts[bin] == 0 ? 0 : residual * residual / counts[bin];
      }
    }
    long freedom = Arrays.stream(counts).filter(count -> count > 0).count() - 1;
    return new Histogram(
        Arrays.stream(counts).boxed().toList(), Math.max(1, effects / Math.max(1, freedom)));
  }

  /** Names each bin. A code has a name only if its text is frequent in this sample. */
  List<String> labels(FeatureSample sample) {
    List<String> labels = new ArrayList<>();
    Scale scale = sample.scale();
    for (double edge : edges) {
      if (edges.contains(Math.nextUp(edge))) {
        labels.add("< " + Figures.of(Math.nextUp(edge), scale));
      } else {
        labels.add((edges.contains(Math.nextDown(edge)) ? "= " : "≤ ") + Figures.of(edge, scale));
      }
    }
    if (scale == Scale.CATEGORY) {
      Map<String, String> texts = new HashMap<>();
      sample.frequent().keySet().forEach(text -> texts.putIfAbsent(code(text), text));
      for (String code : codes) {
        labels.add(code.length() == 1 ? "#" + code : texts.getOrDefault(code, "(withheld)"));
      }
      Collections.addAll(labels, "(other)", "(NULL or empty)");
    } else {
      labels.add(
          edges.isEmpty() ? "(any value)" : "> " + Figures.of(edges.get(edges.size() - 1), scale));
      labels.add("(NULL)");
    }
    return labels;
  }

  private int other() {
    return edges.size() + codes.size();
  }

  /** The empty string shares the bin of NULL, because readers of CSV do not tell them apart. */
  private int binOf(Observation observation) {
    Object value = observation.value();
    if (value == null || value.equals("")) {
      return other() + 1;
    } else if (value instanceof String text) {
      int index =
          codes.indexOf(codes.equals(FIRST_DIGITS) ? code(text).substring(0, 1) : code(text));
      return index < 0 ? other() : index;
    }
    int index = Collections.binarySearch(edges, observation.rounded());
    return index < 0 ? -index - 1 : index;
  }
}
