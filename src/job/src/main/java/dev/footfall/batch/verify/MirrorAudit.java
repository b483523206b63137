package dev.footfall.batch.verify;

import dev.footfall.mirror.admin.MirroredPart;
import dev.footfall.mirror.admin.MirroredPart.Served;
import dev.footfall.schema.Column;
import dev.footfall.store.mirror.MirrorRows.Verdict;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.value.ValueJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares what the mirror would serve of one owner's columns with what HBase holds. It takes keys
 * from both, since either may have a row that the other lacks.
 */
public final class MirrorAudit {
  private static final int BATCH_ROWS = 500;

  /** Stands for the qualifier where a whole row is missing, extra or damaged. */
  private static final String ROW = "rows";

  /** A key's differences, with both sides' versions of the row, so that any write shows. */
  private record Suspect(List<Finding> findings, int mirrored, long storedAsOf) {}

  private final MirroredPart part;
  private final List<Column> features;
  private final int[] places;
  private final Map<List<String>, Suspect> suspects = new LinkedHashMap<>();
  private long compared;
  private long fromRedis;

  public MirrorAudit(MirroredPart part) {
    this.part = part;
    features = part.owner().view().features();
    places = part.rows().placesIn(features);
  }

  /** Compares up to this many of HBase's rows, from a random one on, and as many of Redis's. */
  public void run(long rows) {
    try (Stream<Found> stored = Sample.fromRandomSalt(part.stored()::find)) {
      Iterator<Found> each = stored.iterator();
      List<List<String>> keys = new ArrayList<>();
      for (long read = 0; read < rows && hasRoom() && each.hasNext(); read++) {
        keys.add(each.next().profile().key());
        if (keys.size() == BATCH_ROWS) {
          compared += compare(keys, suspects);
          keys.clear();
        }
      }
      compared += compare(keys, suspects);
    }
    part.scan(
        keys -> {
          compare(keys, suspects);
          fromRedis += keys.size();
          return fromRedis < rows && hasRoom();
        });
  }

  /** The number of HBase's rows for which the mirror had an answer. */
  public long compared() {
    return compared;
  }

  public boolean hasSuspects() {
    return !suspects.isEmpty();
  }

  /**
   * Returns the differences that are still there, in rows that neither side has changed. Call it
   * once the job has written all that it held during {@link #run}.
   */
  public Recheck.Outcome confirm() {
    Map<List<String>, Suspect> again = new LinkedHashMap<>();
    List<List<String>> keys = List.copyOf(suspects.keySet());
    for (int from = 0; from < keys.size(); from += BATCH_ROWS) {
      compare(keys.subList(from, Math.min(keys.size(), from + BATCH_ROWS)), again);
    }
    Set<Finding> lasting = new LinkedHashSet<>();
    int changed = 0;
    for (Map.Entry<List<String>, Suspect> row : again.entrySet()) {
      if (row.getValue().equals(suspects.get(row.getKey()))) {
        lasting.addAll(row.getValue().findings());
      } else {
        changed++;
      }
    }
    return new Recheck.Outcome(lasting, changed);
  }

  private boolean hasRoom() {
    return suspects.size() < FullAudit.MAX_FINDINGS;
  }

  /** Adds the rows that differ, and returns the number of keys that could be compared. */
  private int compare(List<List<String>> keys, Map<List<String>, Suspect> differing) {
    Map<List<String>, Served> served = part.served(keys);
    int judged = 0;
    for (Found stored : part.inHbase(keys)) {
      Served mirrored = Objects.requireNonNull(served.get(stored.profile().key()));
      // The check of HBase itself reports damaged cells.
      if (mirrored.verdict() != Verdict.UNKNOWN && stored.unreadable().isEmpty()) {
        judged++;
        List<Finding> findings = differences(mirrored, stored);
        if (!findings.isEmpty()) {
          differing.put(
              stored.profile().key(),
              new Suspect(findings, Arrays.hashCode(mirrored.row()), stored.profile().asOf()));
        }
      }
    }
    return judged;
  }

  private List<Finding> differences(Served mirrored, Found stored) {
    @Nullable Object[] expected = stored.profile().values();
    String wholeRow = stored.hasRow() ? json(expected) : "null";
    if (mirrored.verdict() == Verdict.ABSENT) {
      return stored.hasRow()
          ? List.of(finding(stored, ROW, Finding.Kind.MISSING, "null", wholeRow, Finding.NO_ROW))
          : List.of();
    }
    @Nullable Object[] values = new Object[features.size()];
    long asOf;
    try {
      asOf = part.rows().decode(Objects.requireNonNull(mirrored.row()), places, values);
    } catch (IllegalArgumentException damaged) {
      long at = stored.profile().asOf();
      return List.of(finding(stored, ROW, Finding.Kind.MISMATCHED, "\"damaged\"", wholeRow, at));
    }
    if (!stored.hasRow()) {
      return List.of(finding(stored, ROW, Finding.Kind.EXTRA, json(values), wholeRow, asOf));
    }
    List<Finding> findings = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      String is = ValueJson.format(features.get(i).type(), values[i]);
      String should = ValueJson.format(features.get(i).type(), expected[i]);
      if (!is.equals(should)) {
        String qualifier = features.get(i).name();
        findings.add(finding(stored, qualifier, Finding.Kind.MISMATCHED, is, should, asOf));
      }
    }
    if (findings.isEmpty() && asOf != stored.profile().asOf()) {
      String should = Long.toString(stored.profile().asOf());
      String qualifier = part.owner().asOfQualifier();
      findings.add(
          finding(stored, qualifier, Finding.Kind.MISMATCHED, Long.toString(asOf), should, asOf));
    }
    return findings;
  }

  private Finding finding(
      Found row, String qualifier, Finding.Kind kind, String is, String should, long asOf) {
    String view = part.owner().view().name();
    return new Finding(view, row.profile().key(), qualifier, kind, is, should, asOf);
  }

  private String json(@Nullable Object[] values) {
    return ValueJson.object(
        json -> {
          for (int i = 0; i < values.length; i++) {
            json.writeFieldName(features.get(i).name());
            ValueJson.write(json, features.get(i).type(), values[i]);
          }
        });
  }
}
