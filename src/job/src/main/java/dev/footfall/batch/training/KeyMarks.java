package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/**
 * Passes on {@link InputRecords}, and adds for each of their keys a mark that sorts before all its
 * questions. {@link PointInTimeJoin} then knows whether a key has later records, as {@link
 * Spellings} needs, without holding the questions in memory until one comes.
 */
final class KeyMarks implements FlatMapFunction<SortRecord, SortRecord> {
  static final long ORDER = Long.MIN_VALUE / 2;

  /** A key that has been forgotten is marked again, which does no harm. */
  private static final int MOST_REMEMBERED = 50_000;

  private final Set<String> marked = new HashSet<>();

  @Override
  public void flatMap(SortRecord record, Collector<SortRecord> out) {
    if (marked.size() == MOST_REMEMBERED) {
      marked.clear();
    }
    if (marked.add(record.key())) {
      out.collect(new SortRecord(record.key(), ORDER, new byte[0]));
    }
    out.collect(record);
  }
}
