package dev.footfall.skew;

import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a check of logged requests has found. */
public final class SkewReport {
  private static final int MAX_EXAMPLES = 5;

  /** A column of a stored view or keyed table, or an output of a request view. */
  public record Name(boolean output, String view, String feature) {}

  /**
   * A wrong value.
   *
   * @param key the key of a stored row, or the columns of a request's row
   */
  public record Example(
      List<String> key,
      long time,
      ValueType type,
      @Nullable Object served,
      @Nullable Object expected) {}

  /** The verdicts on one feature's values. */
  public static final class Tally {
    private final Map<Doubt, Long> unjudged = new EnumMap<>(Doubt.class);
    private final List<Example> examples = new ArrayList<>();
    private long same;
    private long stale;
    private long wrong;
    private long stalestMillis;

    void add(Verdict verdict, long count) {
      if (verdict instanceof Verdict.Stale old) {
        stale += count;
        stalestMillis = Math.max(stalestMillis, old.millis());
      } else if (verdict instanceof Verdict.Unjudged open) {
        unjudged.merge(open.doubt(), count, Long::sum);
      } else if (verdict instanceof Verdict.Wrong) {
        wrong += count;
      } else {
        same += count;
      }
    }

    boolean wantsExamples() {
      return examples.size() < MAX_EXAMPLES;
    }

    /** Keeps an example, unless one has the same key. */
    void offer(Example example) {
      if (examples.stream().noneMatch(other -> other.key().equals(example.key()))) {
        examples.add(example);
      }
    }

    public long same() {
      return same;
    }

    public long stale() {
      return stale;
    }

    public long wrong() {
      return wrong;
    }

    /** Returns for how long the stalest value had been out of date. It is 0 for an output. */
    public long stalestMillis() {
      return stalestMillis;
    }

    public Map<Doubt, Long> unjudged() {
      return unjudged;
    }

    /** Returns how many values were not judged, for whatever reason. */
    public long unjudgedCount() {
      return unjudged.values().stream().mapToLong(Long::longValue).sum();
    }

    public List<Example> examples() {
      return examples;
    }
  }

  private final SortedMap<Name, Tally> features =
      new TreeMap<>(
          Comparator.comparing(Name::output)
              .thenComparing(Name::view)
              .thenComparing(Name::feature));
  private final Map<Doubt, Long> skipped = new EnumMap<>(Doubt.class);

  /** For each current request view, whether all its checked requests had another definition. */
  final Map<String, Boolean> onlyOutdated = new TreeMap<>();

  boolean jobBehind;
  long logged;
  long checked;
  long damaged;
  long foreign;

  Tally tally(Name name) {
    return features.computeIfAbsent(name, unused -> new Tally());
  }

  void skip(Doubt doubt, long requests) {
    if (requests > 0) {
      skipped.merge(doubt, requests, Long::sum);
    }
  }

  /** Returns the stored features, and then the outputs. */
  public SortedMap<Name, Tally> features() {
    return features;
  }

  /** Returns how many requests the log has for the view and the time range. */
  public long logged() {
    return logged;
  }

  /** Returns how many of those were worked out again. */
  public long checked() {
    return checked;
  }

  /** Returns how many whole requests were left out for each reason. */
  public Map<Doubt, Long> skipped() {
    return skipped;
  }

  /** Returns how many records or requests could not be read. */
  public long damaged() {
    return damaged;
  }

  /** Returns how many records are of other namespaces or pipelines. */
  public long foreign() {
    return foreign;
  }

  /** Whether at least one value was found to be the same, stale or wrong. */
  public boolean judgedAny() {
    return judged() > 0;
  }

  /** Returns the share of the checked requests' values that were not judged, from 0 to 1. */
  public double unjudgedShare() {
    long unjudged = features.values().stream().mapToLong(Tally::unjudgedCount).sum();
    return (double) unjudged / Math.max(1, unjudged + judged());
  }

  /** Returns the request views of which no checked request had the current definition. */
  public List<String> outdatedViews() {
    return onlyOutdated.keySet().stream().filter(onlyOutdated::get).toList();
  }

  /** Whether requests were left out because the job is stopped or far behind. */
  public boolean jobBehind() {
    return jobBehind;
  }

  private long judged() {
    return features.values().stream().mapToLong(each -> each.same + each.stale + each.wrong).sum();
  }
}
