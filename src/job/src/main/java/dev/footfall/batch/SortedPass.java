package dev.footfall.batch;

import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * An operator that receives {@link SortRecord}s one key at a time, each key's in ascending order.
 * It relies on Flink's batch mode, which sorts the input of a keyed operator by key and then by
 * timestamp. A subclass can therefore keep the current key's data in plain fields, with no keyed
 * state.
 */
public abstract class SortedPass<T> extends AbstractStreamOperator<T>
    implements OneInputStreamOperator<SortRecord, T>, BoundedOneInput {
  private transient @Nullable SortRecord previous;
  private transient @Nullable StreamRecord<T> reused;

  /** Adds this operator to the job, with the union of the streams as its input. */
  public final SingleOutputStreamOperator<T> over(
      List<DataStream<SortRecord>> inputs, String name, TypeInformation<T> type) {
    WatermarkStrategy<SortRecord> byOrder =
        WatermarkStrategy.<SortRecord>noWatermarks()
            .withTimestampAssigner((record, unused) -> record.order());
    return inputs.stream()
        .<DataStream<SortRecord>>map(input -> input.assignTimestampsAndWatermarks(byOrder))
        .reduce(DataStream::union)
        .orElseThrow()
        .keyBy(SortRecord::key, Types.STRING)
        .transform(name, type, this);
  }

  protected abstract void visit(SortRecord record) throws Exception;

  /** Called after each key's last record, and before the next key's first. */
  protected void endOfKey() throws Exception {}

  protected final void emit(T result) {
    reused = reused == null ? new StreamRecord<>(result) : reused.replace(result);
    output.collect(reused);
  }

  @Override
  public final void processElement(StreamRecord<SortRecord> element) throws Exception {
    SortRecord record = element.getValue();
    SortRecord before = previous;
    if (before != null && !before.key().equals(record.key())) {
      endOfKey();
    } else if (before != null && record.order() < before.order()) {
      throw new IllegalStateException(
          "Flink has not sorted the input; leave execution.sorted-inputs.enabled on");
    }
    previous = record;
    visit(record);
  }

  @Override
  public final void endInput() throws Exception {
    if (previous != null) {
      endOfKey();
    }
  }
}
