package dev.footfall.pipeline.row;

import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * The state of one key of a keyed table. Its bytes are part of the savepoint format.
 *
 * @param order that of the key's newest version
 * @param deletedAt the wall time at which the job learned of the key's deletion, or 0 if it has a
 *     row
 * @param longValues the values that a later version may leave out, as {@link LongValues} writes
 *     them
 * @param layout the number of the {@link RowLayouts layout} of the inputs
 * @param inputs for each input that the views have counted: its branch's place in the layout, the
 *     view's key, and the input itself
 */
@SuppressWarnings("ArrayRecordComponent")
record CurrentRow(
    byte[] order,
    long deletedAt,
    long knownSince,
    @Nullable String owner,
    byte[] longValues,
    int layout,
    byte[] inputs) {

  static CurrentRow read(byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    return new CurrentRow(
        in.readSized(),
        in.readUnsigned(),
        in.readOrdered(),
        Texts.readNullable(in),
        in.readSized(),
        in.readCount(),
        in.readRest());
  }

  byte[] write(ByteWriter out) {
    Texts.writeNullable(
        owner, out.writeSized(order).writeUnsigned(deletedAt).writeOrdered(knownSince));
    return out.writeSized(longValues).writeUnsigned(layout).write(inputs).toArray();
  }
}
