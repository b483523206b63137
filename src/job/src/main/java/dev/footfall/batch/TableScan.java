package dev.footfall.batch;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;

/**
 * Scans HBase tables in parallel, with one split for each {@link KeyRange}. The source hands out
 * the ranges, and the function that is chained to it reads them, because a Flink source reader has
 * no access to the accumulators in which the jobs count what they read.
 */
public final class TableScan {
  /** With several ranges for each task, the other tasks can go on while one reads a slow range. */
  private static final int RANGES_PER_TASK = 4;

  /** Reads one range, of whichever tables the job needs. */
  public interface RangeReader<T> extends Serializable {
    void read(Store store, KeyRange range, RuntimeContext task, Collector<T> out);
  }

  private TableScan() {}

  /** Returns what the reader emits for ranges that together cover all row keys. */
  public static <T> DataStream<T> of(
      StreamExecutionEnvironment environment,
      Settings settings,
      String name,
      TypeInformation<T> type,
      RangeReader<T> reader) {
    List<KeyRange> ranges = KeyRange.evenParts(RANGES_PER_TASK * environment.getParallelism());
    return environment
        .fromSource(
            new BoundedSource<>(
                ranges.size(), split -> CloseableIterator.ofElement(split, unused -> {})),
            WatermarkStrategy.noWatermarks(),
            "Key ranges",
            Types.INT)
        .flatMap(
            new RichFlatMapFunction<Integer, T>() {
              @Override
              public void flatMap(Integer split, Collector<T> out) {
                JobClasses.releaseWith(getRuntimeContext());
                try (Store store = Store.open(settings)) {
                  reader.read(store, ranges.get(split), getRuntimeContext(), out);
                }
              }
            },
            type)
        .name(name);
  }
}
