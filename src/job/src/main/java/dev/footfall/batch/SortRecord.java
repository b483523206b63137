package dev.footfall.batch;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** A record of a batch job, which Flink's sort brings together by key and in order. */
@SuppressWarnings("ArrayRecordComponent")
public record SortRecord(String key, long order, byte[] bytes) {
  public static final Codec<SortRecord> CODEC = new Bytes();
  public static final TypeInformation<SortRecord> TYPE = new WireType<>(SortRecord.class, CODEC);

  public static DataStream<SortRecord> stamped(DataStream<SortRecord> items) {
    return items.assignTimestampsAndWatermarks(
        WatermarkStrategy.<SortRecord>noWatermarks()
            .withTimestampAssigner((item, unused) -> item.order()));
  }

  /** In batch mode, Flink sorts a keyed operator's input by key and then by timestamp. */
  public static KeyedStream<SortRecord, String> sorted(DataStream<SortRecord> stamped) {
    return stamped.keyBy(SortRecord::key, Types.STRING);
  }

  private record Bytes() implements Codec<SortRecord> {
    @Override
    public void write(SortRecord item, ByteWriter out) {
      Texts.write(item.key(), out);
      out.writeOrdered(item.order()).writeSized(item.bytes());
    }

    @Override
    public SortRecord read(ByteReader in) {
      return new SortRecord(Texts.read(in), in.readOrdered(), in.readSized());
    }
  }
}
