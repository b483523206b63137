package dev.footfall.pipeline.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads strings inside records and operator state. A string is stored as its length in
 * bytes, followed by its UTF-8 bytes. Savepoints contain this format, so it must not change.
 */
public final class Texts {
  private Texts() {}

  public static void write(String text, ByteWriter out) {
    out.writeSized(text.getBytes(UTF_8));
  }

  public static String read(ByteReader in) {
    int length = in.readCount();
    in.skip(length);
    return new String(in.array(), in.position() - length, length, UTF_8);
  }

  public static void writeNullable(@Nullable String text, ByteWriter out) {
    out.write(text == null ? 0 : 1);
    if (text != null) {
      write(text, out);
    }
  }

  public static @Nullable String readNullable(ByteReader in) {
    return in.read() == 0 ? null : read(in);
  }
}
