package dev.footfall.pipeline.join;

import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * One version in a join's state. Its bytes are part of the savepoint format.
 *
 * @param appendedAt when it reached Kafka by the broker's clock, or 0 if every event may see it
 * @param addedHour the hour of the wall clock in which it entered the state
 * @param knownSince stored only if the row has an owner
 * @param cells the nullable value of each of the table's columns; no bytes for a deletion
 */
@SuppressWarnings("ArrayRecordComponent")
record JoinedVersion(
    long appendedAt, long addedHour, @Nullable String owner, long knownSince, byte[] cells) {

  static JoinedVersion read(byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    long appendedAt = in.readUnsigned();
    long addedHour = in.readUnsigned();
    String owner = Texts.readNullable(in);
    return new JoinedVersion(
        appendedAt, addedHour, owner, owner == null ? 0 : in.readOrdered(), in.readRest());
  }

  byte[] write(ByteWriter out) {
    Texts.writeNullable(owner, out.writeUnsigned(appendedAt).writeUnsigned(addedHour));
    return (owner == null ? out : out.writeOrdered(knownSince)).write(cells).toArray();
  }

  boolean deleted() {
    return cells.length == 0;
  }

  /** Returns a deletion in this version's place, which names nobody. */
  JoinedVersion erased() {
    return new JoinedVersion(appendedAt, addedHour, null, 0, new byte[0]);
  }
}
