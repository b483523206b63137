package dev.footfall.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link SourceCell} that makes a row a version of a keyed table. It holds a byte
 * that is 1 for a deletion, the first offset in 8 bytes, and then the sequence, the table's name
 * and the owner, each after its length. An owner is never empty, so no bytes stand for none.
 */
public record VersionPart(String table, Version version, long firstOffset) {
  static @Nullable VersionPart of(Event event) {
    Version version = event.version();
    return version == null ? null : new VersionPart(event.type(), version, event.firstOffset());
  }

  byte[] encode() {
    return new ByteWriter()
        .write(version.deleted() ? 1 : 0)
        .writeFixed(firstOffset, Long.BYTES)
        .writeSized(version.sequence())
        .writeSized(table.getBytes(UTF_8))
        .writeSized(Objects.requireNonNullElse(version.owner(), "").getBytes(UTF_8))
        .toArray();
  }

  static VersionPart decode(ByteReader in) {
    boolean deleted = in.read() == 1;
    long firstOffset = in.readFixed(Long.BYTES);
    byte[] sequence = in.readSized();
    String table = new String(in.readSized(), UTF_8);
    String owner = new String(in.readSized(), UTF_8);
    return new VersionPart(
        table, Version.of(deleted, sequence, owner.isEmpty() ? null : owner), firstOffset);
  }
}
