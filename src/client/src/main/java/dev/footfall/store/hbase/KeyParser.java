package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads the parts of a row key that {@link KeyBuilder} built. */
public final class KeyParser {
  private final ByteBuffer key;

  public KeyParser(byte[] key, int from) {
    this.key = ByteBuffer.wrap(key).position(from);
  }

  /** Reads text up to the next separator, which it consumes, or up to the end of the key. */
  public String text() {
    byte[] text = new byte[key.remaining()];
    int length = 0;
    while (key.hasRemaining()) {
      byte next = key.get();
      if (next == 0 && key.get() == KeyBuilder.END_OF_TEXT) {
        break;
      }
      text[length++] = next;
    }
    return new String(text, 0, length, UTF_8);
  }

  public byte int8() {
    return key.get();
  }

  public long descending() {
    return Long.MAX_VALUE - key.getLong();
  }
}
