package dev.footfall.batch;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.pipeline.wire.WireType;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * The one record type that the batch jobs shuffle. A {@link SortedPass} receives these records
 * grouped by key.
 *
 * @param order the sort order among the records with the same key
 * @param bytes the payload, in a format that each job defines
 */
@SuppressWarnings("ArrayRecordComponent")
public record SortRecord(String key, long order, byte[] bytes) {
  public static final Codec<SortRecord> CODEC = new Bytes();
  public static final TypeInformation<SortRecord> TYPE = new WireType<>(SortRecord.class, CODEC);

  private record Bytes() implements Codec<SortRecord> {
    @Override
    public void write(SortRecord record, ByteWriter out) {
      Texts.write(record.key(), out);
      out.writeOrdered(record.order()).writeSized(record.bytes());
    }

    @Override
    public SortRecord read(ByteReader in) {
      return new SortRecord(Texts.read(in), in.readOrdered(), in.readSized());
    }
  }
}
