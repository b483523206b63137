package dev.footfall.file;

import dev.footfall.event.BadRecord;
import dev.footfall.format.avro.AvroTreeReader;
import dev.footfall.format.avro.DebeziumSchemas;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads the rows in a container file's blocks. Unlike Avro's own reader, it can skip a row. */
final class AvroBlocks extends DataFileReader<Object> {
  private final AvroTreeReader trees = new AvroTreeReader();
  private ByteBuffer block = ByteBuffer.allocate(0);
  private long rowsLeft;

  AvroBlocks(SeekableInput in, boolean debezium) throws IOException {
    super(in, new GenericDatumReader<>());
    trees.setSchema(debezium ? DebeziumSchemas.marked(getSchema()) : getSchema());
  }

  boolean hasRow() {
    return rowsLeft > 0 || hasNext();
  }

  /** Throws {@link BadRecord} for a row that is whole but unusable, and goes on after it. */
  Map<String, @Nullable Object> nextRow() throws IOException {
    if (rowsLeft == 0) {
      ByteBuffer next = nextBlock();
      block = next.slice();
      // If the file ends within a block's header, the library gives this buffer a second time.
      next.position(next.limit());
      rowsLeft = getBlockCount();
      blockFinished();
    }
    BinaryDecoder in = atRow();
    Map<String, @Nullable Object> row;
    try {
      row = trees.read(null, in);
    } catch (BadRecord e) {
      in = atRow();
      GenericDatumReader.skip(getSchema(), in);
      finishRow(in);
      throw e;
    }
    finishRow(in);
    return row;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Avro's blocks are on the heap.
  private BinaryDecoder atRow() {
    return DecoderFactory.get()
        .binaryDecoder(
            block.array(), block.arrayOffset() + block.position(), block.remaining(), null);
  }

  private void finishRow(BinaryDecoder in) throws IOException {
    block.position(block.limit() - in.inputStream().available());
    if (--rowsLeft == 0 && block.hasRemaining()) {
      throw new IOException("a block has bytes left over");
    }
  }
}
