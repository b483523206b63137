package dev.footfall.pipeline.runtime;

import dev.footfall.event.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Summarizes what a job has done with its records. It is built from the job's accumulators.
 *
 * @param nulled how many values were written as NULL because they failed or exceeded a limit
 * @param leftOut how many records were not rejected, but failed in some view or feature
 * @param leftOutExample the location of one left-out record and the cause; may be empty
 */
public record RunReport(
    long read,
    long accepted,
    long duplicate,
    List<Rejected> rejections,
    long nulled,
    long leftOut,
    String leftOutExample) {
  /** The accumulator that counts values written as NULL because they could not be computed. */
  public static final String NULLED = "footfall.nulled";

  static final String COUNT = "footfall.count.";
  public static final String EXAMPLE = "footfall.example.";
  public static final String READ = "read";
  public static final String ACCEPTED = "accepted";
  public static final String DUPLICATE = "duplicate";
  public static final String REJECTED = "rejected_";
  public static final String LEFT_OUT = "left_out";

  /**
   * The rejections for one reason. The example gives a record's location and cause, or is empty.
   */
  public record Rejected(Reason reason, long count, String example) {}

  /** Reads the report from a job's accumulators. */
  public static RunReport of(Map<String, Object> accumulators) {
    List<Rejected> rejections = new ArrayList<>();
    for (Reason reason : Reason.values()) {
      long count = number(accumulators.get(COUNT + REJECTED + reason.code()));
      if (count > 0) {
        rejections.add(
            new Rejected(reason, count, first(accumulators.get(EXAMPLE + reason.code()))));
      }
    }
    return new RunReport(
        number(accumulators.get(COUNT + READ)),
        number(accumulators.get(COUNT + ACCEPTED)),
        number(accumulators.get(COUNT + DUPLICATE)),
        rejections,
        number(accumulators.get(RunReport.NULLED)),
        number(accumulators.get(COUNT + LEFT_OUT)),
        first(accumulators.get(EXAMPLE + LEFT_OUT)));
  }

  public long rejected() {
    return rejections.stream().mapToLong(Rejected::count).sum();
  }

  private static long number(@Nullable Object accumulated) {
    return accumulated instanceof Long number ? number : 0;
  }

  private static String first(@Nullable Object examples) {
    return examples instanceof List<?> list ? String.valueOf(list.get(0)) : "";
  }
}
