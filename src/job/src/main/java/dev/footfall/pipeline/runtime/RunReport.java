package dev.footfall.pipeline.runtime;

import dev.footfall.event.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Summarizes what a job has done with its records. It is built from the job's accumulators.
 *
 * @param nulled how many values were written as NULL because they failed or exceeded a limit
 * @param leftOut how many records were not rejected, but failed in some view or feature
 * @param leftOutExample the location of one left-out record and the cause; may be empty
 * @param tables the counts of each event table that has been counted, by name
 */
public record RunReport(
    long read,
    long accepted,
    long duplicate,
    List<Rejected> rejections,
    long nulled,
    long leftOut,
    String leftOutExample,
    Map<String, TableCounts> tables) {
  /** The accumulator that counts values written as NULL because they could not be computed. */
  public static final String NULLED = "footfall.nulled";

  static final String COUNT = "footfall.count.";
  public static final String EXAMPLE = "footfall.example.";
  public static final String READ = "read";
  public static final String ACCEPTED = "accepted";
  public static final String DUPLICATE = "duplicate";
  public static final String REJECTED = "rejected_";
  public static final String REJECTED_IN_TABLE = "rejected";
  private static final String OF_TABLE = "table ";
  public static final String LEFT_OUT = "left_out";

  /**
   * The rejections for one reason. The example gives a record's location and cause, or is empty.
   */
  public record Rejected(Reason reason, long count, String example) {}

  /** What has become of one event table's records. */
  public record TableCounts(long read, long accepted, long duplicate, long rejected) {}

  /** Returns the name under which one table's records with an outcome are counted. */
  public static String inTable(String table, String outcome) {
    return OF_TABLE + outcome + " " + table;
  }

  /**
   * Returns the outcome and the table of a name that {@link #inTable} has made, or nothing for
   * another name.
   */
  static List<String> splitByTable(String name) {
    return name.startsWith(OF_TABLE)
        ? List.of(name.substring(OF_TABLE.length()).split(" ", 2))
        : List.of();
  }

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
        first(accumulators.get(EXAMPLE + LEFT_OUT)),
        byTable(accumulators));
  }

  /** Returns the report of several jobs, from their accumulators. */
  public static RunReport ofAll(List<Map<String, Object>> jobs) {
    Map<String, Object> sums = new HashMap<>();
    jobs.forEach(
        job ->
            job.forEach(
                (name, value) ->
                    sums.merge(
                        name,
                        value,
                        (one, other) -> one instanceof Long count ? count + number(other) : one)));
    return of(sums);
  }

  private static Map<String, TableCounts> byTable(Map<String, Object> accumulators) {
    Map<String, TableCounts> tables = new TreeMap<>();
    String prefix = COUNT + inTable("", READ);
    for (String name : accumulators.keySet()) {
      if (name.startsWith(prefix)) {
        String table = name.substring(prefix.length());
        ToLongFunction<String> count =
            outcome -> number(accumulators.get(COUNT + inTable(table, outcome)));
        tables.put(
            table,
            new TableCounts(
                count.applyAsLong(READ),
                count.applyAsLong(ACCEPTED),
                count.applyAsLong(DUPLICATE),
                count.applyAsLong(REJECTED_IN_TABLE)));
      }
    }
    return tables;
  }

  /**
   * A bounded run fails if it accepts nothing, unless it had nothing to read and that is allowed.
   */
  public boolean succeeded(boolean allowEmpty) {
    return accepted > 0 || (allowEmpty && read == 0);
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
