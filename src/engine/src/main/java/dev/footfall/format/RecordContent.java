package dev.footfall.format;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Envelope;
import dev.footfall.event.RawRecord;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import java.math.BigInteger;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Shows what a record holds, whatever its table's columns make of it. It is for records that were
 * rejected. An instance is for one thread.
 */
public final class RecordContent {
  private final EventTable table;
  private final ClassLoader userCode;
  private @Nullable TreeCodec codec;

  public RecordContent(EventTable table, ClassLoader userCode) {
    this.table = table;
    this.userCode = userCode;
  }

  public boolean isBinary(RawRecord record) {
    return table.format().binary() && !record.textRow();
  }

  /** Returns the fields of a binary record as JSON, or empty if it is text or cannot be read. */
  public Optional<String> json(RawRecord record) {
    byte[] value = record.value();
    if (value == null || !isBinary(record)) {
      return Optional.empty();
    }
    if (codec == null) {
      codec = Codecs.open(table, userCode);
    }
    try {
      return Optional.of(Trees.json(codec.read(value)));
    } catch (FootfallException unavailable) {
      throw unavailable;
    } catch (RuntimeException unreadable) {
      return Optional.empty();
    }
  }

  /** Returns the key and the headers as JSON, with each under the sources that could read it. */
  public static String metadata(Envelope envelope) {
    Map<String, @Nullable Object> sources = new LinkedHashMap<>();
    sources.put(Metadata.HEADERS, Envelopes.headers(envelope));
    byte[] key = envelope.key();
    if (key != null && key.length > 0) {
      try {
        sources.put(Metadata.KEY, List.of(ByteText.of(key), JsonSyntax.object(key)));
      } catch (BadRecord notJson) {
        sources.put(Metadata.KEY, ByteText.of(key));
      }
      sources.put(
          Metadata.BINARY_KEY, key.length <= Long.BYTES ? new BigInteger(key).longValue() : null);
    }
    if (envelope.timestamp() >= 0) {
      sources.put(Metadata.TIMESTAMP, Instant.ofEpochMilli(envelope.timestamp()));
    }
    return Trees.json(sources);
  }
}
