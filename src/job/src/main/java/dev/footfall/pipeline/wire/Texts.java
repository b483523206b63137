package dev.footfall.pipeline.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import org.jspecify.annotations.Nullable;

/** Text inside records and operator state: its length, then UTF-8. */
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
