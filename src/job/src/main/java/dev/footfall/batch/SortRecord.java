package dev.footfall.batch;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A record of a batch job, which Flink's sort brings together by key and in order. */
@SuppressWarnings("ArrayRecordComponent")
public record SortRecord(String key, long order, byte[] bytes) {
  public static final Codec<SortRecord> CODEC = new Bytes();
  public static final TypeInformation<SortRecord> TYPE = new WireType<>(SortRecord.class, CODEC);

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
