package dev.footfall.history;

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
record Item(String key, long order, byte[] bytes) {
  static final Codec<Item> CODEC = new Bytes();
  static final TypeInformation<Item> TYPE = new WireType<>(Item.class, CODEC);

  static DataStream<Item> stamped(DataStream<Item> items) {
    return items.assignTimestampsAndWatermarks(
        WatermarkStrategy.<Item>noWatermarks()
            .withTimestampAssigner((item, unused) -> item.order()));
  }

  /** In batch mode, Flink sorts a keyed operator's input by key and then by timestamp. */
  static KeyedStream<Item, String> sorted(DataStream<Item> stamped) {
    return stamped.keyBy(Item::key, Types.STRING);
  }

  private record Bytes() implements Codec<Item> {
    @Override
    public void write(Item item, ByteWriter out) {
      Texts.write(item.key(), out);
      out.writeOrdered(item.order()).writeSized(item.bytes());
    }

    @Override
    public Item read(ByteReader in) {
      return new Item(Texts.read(in), in.readOrdered(), in.readSized());
    }
  }
}
